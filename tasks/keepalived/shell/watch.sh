#!/bin/sh
# Follows readiness.sh and reset-connections.sh, and runs as a service on every host of a VIP.
# Keepalived misses some changes of the network and miscounts others. Without its address it hears no peer, and takes a
# VIP that it cannot serve; after others it stays in FAULT, or without a socket, for good. So this holds an instance in
# FAULT for as long as its network is incomplete, and has Keepalived start afresh afterwards.
# shellcheck disable=SC2154

# Sets $returned to the VIPs that are still held in FAULT, although their network is back.
look() {
  before=$returned
  returned=
  [ -f "$config" ] && network=$(read_network) || return 0
  while read -r vip _ _ missing; do
    if ! is_set "$offline_prefix$vip"; then
      [ -z "$missing" ] || { echo 1 >"$offline_prefix$vip" && echo "This node cannot hold $vip: $missing."; }
    elif [ -z "$missing" ]; then
      returned="$returned $vip"
    fi
  done <<END
$network
END
  [ "$returned" = "$before" ] || steady=0
}

# Pods come and go with interfaces of their own.
concerns_us() {
  for name in $names; do
    case $1 in *" $name"[\ :@/]*) return 0 ;; esac
  done
  return 1
}

read_names() {
  read_vips
  names=$(awk '$1 == "interface" { print $2 } $2 == "dev" && NF == 3 { print $3 } /# node address / { print $4 }' "$config")
}

each_second() {
  if [ $((seconds += 1)) -ge 5 ]; then
    seconds=0
    read_names
    look
    ! systemctl --quiet is-failed keepalived || is_in_doubt=true
  fi
  if [ -n "$returned" ]; then
    # The holder needs up to a second to find this node again. Before that, its silence would be taken for its death.
    [ $((steady += 1)) -ge 2 ] || return 0
    echo "The network is back for$returned."
    mend --no-block
    look
    is_in_doubt=true
    strikes=0
  elif "$is_in_doubt"; then
    settled_survey 1
    if has stuck dead; then
      # After a try, wait longer for the next.
      [ $((strikes += 1)) -lt 6 ] || { mend --no-block; strikes=-20; }
    else
      strikes=0
      is_in_doubt=false
    fi
  fi
}

returned=
steady=0
seconds=0
strikes=0
is_in_doubt=true
case $mode in
  start) look ;;
  reset) reset_connections ;;
  stop) for mark in "$offline_prefix"*; do [ ! -f "$mark" ] || { echo 0 >"$mark" && rm "$mark"; }; done ;;
  *)
    read_names
    {
      while echo second; do sleep 1; done &
      ip -o monitor link address
      kill $!
    } | {
      look
      while read -r event; do
        if [ "$event" = second ]; then
          each_second </dev/null
        elif concerns_us "$event"; then
          case $event in Deleted*/32\ * | Deleted*/128\ *) reset_connections </dev/null ;; esac
          look
          is_in_doubt=true
        fi
      done
    }
    ;;
esac
