#!/bin/sh
# firewall.sh has|open|close ufw port PORT, or ... vrrp DESTINATION PEER
# firewall.sh has|open|close firewalld port PORT ADDRESS..., or ... vrrp '' ADDRESS...
verb=$1
firewall=$2
kind=$3
value=$4

# The zones of the interfaces on which these addresses are reached. Any other interface is in the default zone.
zones_of() {
  for address in "$@"; do
    ip -o route get fibmatch "$address" 2>/dev/null | sed -n 's/.* dev \([^ ]*\).*/\1/p' | grep . || echo lo
  done | sort -u | while read -r interface; do
    if zone=$(firewall-cmd --get-zone-of-interface="$interface" 2>/dev/null); then echo "$zone"; else firewall-cmd --get-default-zone; fi
  done | sort -u | grep .
}

# shellcheck disable=SC2086
if [ "$firewall" = firewalld ]; then
  shift 4
  if [ "$kind" = port ]; then rule=port=$value/tcp; else rule=protocol=vrrp; fi
  # Lists where the rule was added, so that the operator's own stays wherever that is.
  added=/var/lib/provision-firewalld/$kind$value
  if [ "$verb" = close ]; then
    [ -e "$added" ] || exit 0
    while read -r place; do
      firewall-cmd --quiet $place "--remove-$rule" || exit
    done <"$added"
    rm "$added" && exec rmdir --ignore-fail-on-non-empty "${added%/*}"
  fi
  zones=$(zones_of "${@:-127.0.0.1}") || exit
  for zone in $zones; do
    # Both stores, and no reload: that would drop the rules that container networks have added.
    for place in "--zone=$zone" "--permanent --zone=$zone"; do
      firewall-cmd --quiet $place "--query-$rule" && continue
      [ "$verb" = open ] && mkdir -p "${added%/*}" && echo "$place" >>"$added" && firewall-cmd $place "--add-$rule" || exit
    done
  done
  exit 0
fi

if [ "$kind" = port ]; then
  set -- "$value/tcp"
elif ufw --dry-run allow to "$value" proto vrrp >/dev/null 2>&1; then
  set -- to "$value" proto vrrp
else
  # ufw before 0.36.2 cannot name VRRP, so the peer in $5 is let in whole.
  set -- from "$5" to "$value"
fi
case $verb in
  has) ufw show added | grep -qE "^ufw allow $*( comment .*)?\$" ;;
  open) ufw allow "$@" ;;
  close) ufw --force delete allow "$@" ;;
esac
