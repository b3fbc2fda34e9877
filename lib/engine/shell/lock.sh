#!/bin/sh
# Takes the node's lock on descriptor 9 of the serving shell, or prints who holds it.
# This runs inside that shell, so it must not exit.
exec 9>>/run/provision.lock
# The short wait lets a run that has just ended let go.
if flock -w 2 9; then
  printf '%s, since %s\n' "$1" "$(date -u '+%Y-%m-%d %H:%M:%S UTC')" >/run/provision.lock
  # A transaction outlives the run that started it.
  flock /run/provision-transaction.lock true
else
  exec 9>&-
  cat /run/provision.lock
  false
fi
