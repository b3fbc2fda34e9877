#!/bin/sh
# firewall.sh has|open|undo|close ufw port PORT, or ... vrrp DESTINATION PEER
# firewall.sh has|open|undo|close firewalld port PORT ADDRESS..., or ... vrrp '' ADDRESS...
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
  # Lists where the rule was added, so that the operator's own stays wherever that is. Each "open" starts with a heading,
  # since its undo must leave what earlier runs have added.
  added=/var/lib/provision-firewalld/$kind$value
  heading="for $*"
  case $verb in
    open) mkdir -p "${added%/*}" && echo "$heading" >>"$added" || exit ;;
    undo | close)
      [ -e "$added" ] || exit 0
      first=1
      if [ "$verb" = undo ]; then
        last=$(grep -n '^for' "$added" | tail -n 1)
        [ "${last#*:}" = "$heading" ] || exit 0
        first=${last%%:*}
      fi
      sed -n "$first,\$p" "$added" | grep '^--' | while read -r place; do
        firewall-cmd --quiet $place "--remove-$rule" || exit
      done || exit
      [ "$first" -eq 1 ] || exec sed -i "$first,\$d" "$added"
      rm "$added" && exec rmdir --ignore-fail-on-non-empty "${added%/*}"
      ;;
  esac
  zones=$(zones_of "${@:-127.0.0.1}") || exit
  for zone in $zones; do
    # Both stores, and no reload: that would drop the rules that container networks have added.
    for place in "--zone=$zone" "--permanent --zone=$zone"; do
      firewall-cmd --quiet $place "--query-$rule" && continue
      [ "$verb" = open ] && echo "$place" >>"$added" && firewall-cmd $place "--add-$rule" || exit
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
  undo | close) ufw --force delete allow "$@" ;;
esac
