#!/bin/sh
# Follows instances.sh. Tells whether this node could hold its VIPs, and mends Keepalived where only that is in the way.
# This text is part of a file on the nodes: any change but of a comment is a change on every host of a VIP.
# shellcheck disable=SC2154
drained=$1
hold_prefix=$2
haproxy_down=$3
offline_prefix=$4
checks="$5 $6"
newline='
'

is_set() {
  [ -f "$1" ] && read -r value <"$1" && [ "$value" != 0 ]
}

passes_check() {
  for check in $checks; do
    [ ! -x "$check" ] || "$check" >/dev/null 2>&1 </dev/null || return
  done
}

# Prints "VERDICT VIP INTERFACE held|free STATE MASTER [WHAT IS MISSING]" for each VIP, after "answered" if Keepalived did.
survey() {
  [ -f "$config" ] || return 0
  read_unit
  instances=
  case $unit_state in active | reloading) instances=$(read_instances) ;; esac
  is_healthy=true
  passes_check || is_healthy=false
  case $instances in answered*) echo answered ;; esac
  # shellcheck disable=SC2046
  network=$(read_network $(printf '%s\n' "$instances" | sed -n 's/ .*//p'))
  [ -z "$network" ] || while read -r vip interface holding missing; do
    case $instances in
      *"$newline$vip "*) instance=${instances#*"$newline$vip "} && instance=${instance%%"$newline"*} ;;
      *) instance='- -' ;;
    esac
    judge
    echo "$verdict $vip $interface $holding $instance $missing"
  done <<END
$network
END
}

# "stuck" means that nothing is in the way but Keepalived itself.
judge() {
  if [ "$unit_state" = inactive ] || [ "$unit_state" = deactivating ]; then
    verdict=stopped
  elif [ "$instances" = hung ] || [ "$unit_state" = failed ]; then
    verdict=dead
  elif is_set "$drained" || is_set "$hold_prefix$vip"; then
    verdict=parked
  elif [ -n "$missing" ]; then
    verdict=offline
  elif ! "$is_healthy"; then
    verdict=unhealthy
  elif [ -z "$instances" ] && [ "$unit_state" != activating ]; then
    verdict=unknown
  else
    case "$holding $instance" in
      'held MASTER '* | *' BACKUP '*) verdict=ready ;;
      *) verdict=stuck ;;
    esac
  fi
}

# settled_survey [TRIES]: Keepalived needs a moment to notice that it may stand by again, and that is no fault.
settled_survey() {
  tries=${1:-20}
  while found=$(survey) && has stuck && [ $((tries -= 1)) -gt 0 ]; do sleep 0.2; done
}

# has VERDICT...: whether the output in $found gives a VIP one of these.
has() {
  for wanted in "$@"; do
    case $newline$found in *"$newline$wanted "*) return 0 ;; esac
  done
  return 1
}

# mend [SYSTEMCTL-OPTION]: has Keepalived look at the network anew. A reload keeps the addresses that it holds; without
# any, a restart costs nothing. One that somebody has stopped stays stopped.
mend() {
  found=$(survey)
  verb=restart
  while read -r verdict vip _ holding state _ missing; do
    [ "$holding $state" != 'held MASTER' ] && [ "$verdict $holding" != 'unknown held' ] || verb=reload
    [ -n "$missing" ] || ! is_set "$offline_prefix$vip" || echo 0 >"$offline_prefix$vip"
  done <<END
$found
END
  if is_set "$haproxy_down" && passes_check; then echo 0 >"$haproxy_down"; fi
  if has stopped; then return 0; fi
  echo "Having Keepalived $verb."
  systemctl reset-failed keepalived
  systemctl "$@" "$verb" keepalived
}
