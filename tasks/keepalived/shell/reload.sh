#!/bin/sh
# Reloads Keepalived, which only sends it a signal, and waits until it has had time to fail.
since=$(date +%s)
verb=reload
systemctl --quiet is-active keepalived || verb=restart
systemctl reset-failed keepalived 2>/dev/null
if systemctl --quiet "$verb" keepalived && sleep 0.5 && systemctl --quiet is-active keepalived; then exit 0; fi
journalctl --quiet --no-pager --output cat --lines 12 --since "@$since" --unit keepalived 2>/dev/null
exit 1
