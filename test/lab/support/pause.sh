#!/bin/sh
# Stands in front of a real program on a lab node. It counts each call as a step, and pauses before the chosen one.
program=${0##*/}
if [ -e /run/pause/pattern ]; then
  echo "$program $*" >>/run/pause/steps
  read -r count pattern </run/pause/pattern
  if [ "$(grep -cE -- "$pattern" /run/pause/steps)" -eq "$count" ]; then
    rm /run/pause/pattern
    echo "$program $*" >/run/pause/reached
    read -r _ </run/pause/resume
  fi
fi
exec "/usr/bin/$program" "$@"
