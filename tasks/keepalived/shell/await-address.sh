#!/bin/sh
# await-address.sh held|gone SECONDS ADDRESS...: waits until the node holds all of the addresses, or none.
wanted=$1
deadline=$(($(date +%s) + $2))
shift 2
for address in "$@"; do
  while :; do
    if ip -o addr show to "$address" | grep -qv '^[0-9]*: lo '; then state=held; else state=gone; fi
    [ "$state" != "$wanted" ] || break
    if [ "$(date +%s)" -gt "$deadline" ]; then
      echo "$address should be $wanted by now. See: journalctl -u keepalived"
      exit 1
    fi
    sleep 0.05
  done
done
