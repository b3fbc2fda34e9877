#!/bin/sh
# Starts or restarts a unit, and fails unless it then stays up with one main process.
verb=$1
unit=$2
since=$(date +%s)

fail() {
  echo "$1"
  journalctl --quiet --no-pager --output cat --lines 12 --since "@$since" --unit "$unit" 2>/dev/null
  exit 1
}

state() {
  systemctl show --property ActiveState --property MainPID "$unit" | sort | tr '\n' ' '
}

# A unit that has hit its start limit refuses to start, which would defeat a rollback.
systemctl reset-failed "$unit" 2>/dev/null
systemctl --quiet "$verb" "$unit" 2>/dev/null || fail "$unit did not $verb:"
first=$(state)
sleep 0.5
case $first in
  ActiveState=active*) [ "$(state)" = "$first" ] || fail "$unit did not stay up:" ;;
  *) fail "$unit is not running:" ;;
esac
