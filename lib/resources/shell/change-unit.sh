#!/bin/sh
# change-unit.sh VERB UNIT FLAG...: starts, stops, restarts or reloads a unit.
# A unit may end at once by design, or wait for its configuration as a new kubelet does. So only one that was running
# steadily has to do so afterwards.
verb=$1
unit=$2
shift 2
since=$(date +%s)

fail() {
  echo "Unable to $verb service $unit: $1"
  journalctl --quiet --no-pager --output cat --lines 12 --since "@$since" --unit "$unit" 2>/dev/null
  exit 1
}

state() {
  systemctl show --property ActiveState,LoadState,MainPID,NRestarts -- "$unit" | sort | tr '\n' ' '
}

before=$(state)
case $before in
  ActiveState=inactive*LoadState=not-found*) echo "Could not find the requested service $unit: host" && exit 1 ;;
  ActiveState=inactive* | ActiveState=failed*) [ "$verb" = stop ] || verb=start ;;
esac
# A unit that has hit its start limit refuses to start, which would defeat a rollback.
[ "$verb" = stop ] || systemctl reset-failed -- "$unit" 2>/dev/null
said=$(systemctl "$@" "$verb" -- "$unit" 2>&1) || fail "$said"
case "$verb $* $before" in
  *--no-block* | *' MainPID=0 '*) ;;
  re*' ActiveState=active '*' NRestarts=0 ')
    first=$(state)
    sleep 0.5
    case $first in ActiveState=active*) ;; *) fail 'it was running, and is not now' ;; esac
    [ "$(state)" = "$first" ] || fail 'it did not stay up'
    ;;
esac
