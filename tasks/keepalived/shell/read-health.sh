#!/bin/sh
# Prints whether the check script, which is one of "$@", passes; then Keepalived's last complaint about an advert.
verdict=passes
for script in "$@"; do
  [ ! -x "$script" ] || "$script" >/dev/null 2>&1 || verdict=fails
done
echo "$verdict"
journalctl --quiet --no-pager --output cat --since -10s --unit keepalived 2>/dev/null |
  grep -iE 'invalid|mismatch|not present|wrong|unexpected|insecure|disabling' | tail -n 1
