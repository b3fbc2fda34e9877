#!/bin/sh
# Takes the lock on the node's rollout groups, on descriptor 7 of the serving shell, or prints what is in the way.
# This runs inside that shell, so it must not exit.
# shellcheck disable=SC2154
exec 7>>/run/provision-group.lock
if ! flock -n 7; then
  exec 7>&-
  cat /run/provision-group.lock
  false
# What a run began goes on after the run has died and lost its locks.
elif ! flock -n 8 8>>/run/provision-transaction.lock || [ "$(systemctl is-system-running)" = stopping ]; then
  exec 7>&-
  echo 'a change or a shutdown that is under way'
  false
else
  printf '%s\n' "$1" >/run/provision-group.lock
  # The usual lease file belongs to whoever holds the node's own lock.
  [ -n "$watchdog" ] || lease_file=$lease_file.$$
fi
