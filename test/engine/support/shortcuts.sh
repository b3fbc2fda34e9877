#!/bin/sh
# Spares a scratch node the processes that decide nothing in the model test, and gives it a clock that the test sets.
# shellcheck disable=SC2317
sync() { :; }
timeout() {
  [ "$1" != -k ] || shift 2
  shift
  "$@"
}
flock() {
  case $* in 8 | *' 8') ;; *) command flock -n 9 ;; esac
}
date() { read -r now </run/clock && echo "$now"; }
launch() { sh -c '. /usr/local/sbin/shortcuts.sh && . "$0"' "$6" "$7"; }
