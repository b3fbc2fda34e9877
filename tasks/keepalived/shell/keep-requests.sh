#!/bin/sh
# Lets the requests that are under way finish when VIPs move. It runs on all their hosts, as a unit that ends by itself.
# The node at the address $1 leaves the other "$@". It goes on answering for a moment after it has lost them, and the new
# holder passes it the packets of connections that it has not seen begin. $mode is "start", "wait" or "stop".
# shellcheck disable=SC2154
leaver=$1
shift
state=/run/provision-hand-over.state
table='ip provision_hand_over'

# Prints "ADDRESS INTERFACE" for each of "$@" that this node has.
held() {
  ip -o -4 addr show | awk -v wanted=" $* " '{ sub("/.*", "", $4) } $2 != "lo" && index(wanted, " " $4 " ") { print $4, $2 }'
}

# A local route outlasts the address. With these settings, ARP neither answers for it nor asks in its name.
keep_answering() {
  held "$@" | while read -r vip device; do
    arp=/proc/sys/net/ipv4/conf/$device/arp
    echo "$vip $arp $(cat "${arp}_ignore") $(cat "${arp}_announce")"
  done >"$state"
  while read -r vip arp ignore _; do
    { [ "$ignore" != 0 ] || echo 1 >"${arp}_ignore"; } && echo 2 >"${arp}_announce" &&
      ip route add local "$vip" dev lo table local metric 1
  done <"$state"
}

# The rules see only packets for an address that this node has. Should they be left behind, the timeout ends their effect.
pass_back() {
  coming=
  for vip in "$@"; do [ -n "$(held "$vip")" ] || coming="$coming $vip timeout 30s,"; done
  [ -z "$coming" ] || nft "table $table {
    set vips { type ipv4_addr; flags timeout; elements = { $coming }; }
    set begun { type ipv4_addr . inet_service; flags dynamic; size 1000000; }
    chain input {
      type filter hook input priority -200;
      iif lo return
      ip daddr @vips tcp flags & (syn | ack) == syn add @begun { ip saddr . tcp sport } return
      ip daddr @vips ip saddr . tcp sport != @begun dup to $leaver drop
    }
  }"
}

clean_up() {
  [ -f "$state" ] || { nft delete table "$table" 2>/dev/null; return 0; }
  while read -r vip _; do ip route delete local "$vip" dev lo table local metric 1; done <"$state"
  while read -r _ arp ignore announce; do
    echo "$ignore" >"${arp}_ignore"
    echo "$announce" >"${arp}_announce"
  done <"$state"
  rm "$state"
}

# await_move SECONDS VIP...: returns so long after a VIP has come or gone, or after about 15 s.
await_move() {
  seconds=$1
  shift
  before=$(held "$@")
  tries=300
  while [ "$(held "$@")" = "$before" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
  sleep "$seconds"
}

case $mode in
  start) if [ -n "$(held "$leaver")" ]; then keep_answering "$@"; else pass_back "$@"; fi ;;
  wait)
    if [ ! -f "$state" ]; then
      await_move 0.5 "$@"
    elif [ -s "$state" ]; then
      # The lock keeps reset-connections.sh waiting.
      { flock 9 && await_move 0.2 "$@" && clean_up; } 9>/run/provision-reset.lock
    fi
    ;;
  stop) clean_up ;;
esac
