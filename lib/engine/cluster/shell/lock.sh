#!/bin/sh
# Takes the node's lock on descriptor 9 of the serving shell, or prints who holds it.
# This runs inside that shell, so it must not exit.
exec 9>>/run/provision.lock
# The short wait lets a run that has just ended let go.
if ! flock -w 2 9; then
  exec 9>&-
  cat /run/provision.lock
  false
# A transaction outlives the run that started it.
elif printf '%s\n' "$1" >/run/provision.lock; ! flock -w "$2" 8 8>>/run/provision-transaction.lock; then
  exec 9>&-
  echo 'a change that an earlier run began, in the unit provision-transaction'
  false
fi
