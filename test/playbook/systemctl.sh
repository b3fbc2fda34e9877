#!/bin/sh
# Units for a scratch node. UNIT runs while /run/UNIT holds its copy of /srv/UNIT.conf, and starts unless that is "broken".
# Each start and stop is added to /mnt/log, with the name in /srv/name.
verb='' units=''
for word; do
  case $word in
    -* | ActiveState* | MainPID | LoadState) ;;
    *) if [ -z "$verb" ]; then verb=$word; else unit=${word%.service} units="$units $unit"; fi ;;
  esac
done
stop() {
  [ ! -e "/run/$unit" ] || { rm "/run/$unit" && echo "$(cat /srv/name) stop $unit" >>/mnt/log; }
}
start() {
  [ ! -e "/run/$unit" ] || return 0
  ! grep -q broken "/srv/$unit.conf" && cp "/srv/$unit.conf" "/run/$unit" && echo "$(cat /srv/name) start $unit" >>/mnt/log
}
state() {
  if [ -e "/run/$1" ]; then echo active; else echo inactive; fi
}
case $verb in
  is-system-running) echo running ;;
  show)
    for unit in $units; do
      case $* in *--value*) printf 'loaded\n\n' ;; *) printf 'ActiveState=%s\nLoadState=loaded\n\n' "$(state "$unit")" ;; esac
    done | sed '$d'
    ;;
  is-active) for unit in $units; do state "$unit"; done && { [ -e "/run/$unit" ] || exit 3; } ;;
  start) start ;;
  stop) stop ;;
  restart) stop && start ;;
esac
