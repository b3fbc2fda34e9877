#!/bin/sh
# Follows drain-server.sh, and runs as a service while the node reboots. A reload forgets what was set at run time, so
# this drains the node again in each new worker.
drained_in=
while sleep 1; do
  worker=$(admin 'show info' | grep '^Pid:')
  if [ -n "$worker" ] && [ "$worker" != "$drained_in" ] && lock_drains; then
    switch_servers 1 spared && drained_in=$worker
    unlock_drains
  fi
done
