#!/bin/sh
# Follows network.sh. "$@" are the VIPs that no other node may hold, and whose connections outlive their absence.
# A client that only listens, as a watch does, never learns that its VIP has moved: the new holder does not know it, and
# the old one may no longer send from that address. So the old one sends once more, to reset those connections.
# shellcheck disable=SC2154
unshared=" $* "
known_vips=

# Adds "VIP,INTERFACE" words to $known_vips. A VIP that has left the configuration may still have connections.
read_vips() {
  [ -f "$config" ] || return 0
  while read -r vip word device rest; do
    [ "$word $rest" = "dev " ] || continue
    case "$unshared$known_vips " in *" ${vip%/*}"[\ ,]*) ;; *) known_vips="$known_vips ${vip%/*},$device" ;; esac
  done <"$config"
}

# sockets_of VIP [FLAG]
sockets_of() {
  case $1 in *:*) set -- "[$1]" "$2" ;; esac
  ss -Htn ${2:+"$2"} state connected exclude time-wait "src $1" 2>/dev/null
}

is_abandoned() {
  [ -z "$(ip -o addr show to "$1")" ] && [ -n "$(sockets_of "$1")" ]
}

reset_connections() {
  read_vips
  for pair in $known_vips; do
    is_abandoned "${pair%,*}" || continue
    # Clients connect again at once, so the new holder must have announced itself.
    { sleep 0.1 && flock 9 && is_abandoned "${pair%,*}" && reset_from "${pair%,*}" "${pair#*,}"; } 9>/run/provision-reset.lock
  done
}

reset_from() {
  # IPv6 sends from any address.
  case $1 in *:*) sockets_of "$1" --kill ;; *) as_source "$1" "/proc/sys/net/ipv4/conf/$2/arp" ;; esac >/dev/null
  if [ -z "$(sockets_of "$1")" ]; then
    echo "$1 has moved, so its connections to this node were reset."
  else
    echo "$1 has moved, and its connections to this node could not be reset. The kernel needs INET_DIAG_DESTROY."
  fi
}

# A local route makes the address a valid source. Meanwhile ARP must neither answer for it nor ask in its name, or
# neighbours would come back here.
as_source() (
  trap '' TERM
  ignore=$(cat "$2_ignore") && announce=$(cat "$2_announce") || exit
  if { [ "$ignore" != 0 ] || echo 1 >"$2_ignore"; } && echo 2 >"$2_announce" && ip route add local "$1" dev lo table local; then
    sockets_of "$1" --kill
    ip route delete local "$1" dev lo table local
  fi
  echo "$ignore" >"$2_ignore"
  echo "$announce" >"$2_announce"
)
