#!/bin/sh
# firewall.sh has|open|close firewalld|ufw port PORT, or ... vrrp DESTINATION
verb=$1
firewall=$2
kind=$3
value=$4

if [ "$firewall" = firewalld ]; then
  if [ "$kind" = port ]; then rule=port=$value/tcp; else rule=protocol=vrrp; fi
  case $verb in has) verb=query ;; open) verb=add ;; close) verb=remove ;; esac
  # Both stores, and no reload: that would drop the rules that container networks have added.
  firewall-cmd --quiet "--$verb-$rule" && firewall-cmd --quiet --permanent "--$verb-$rule"
  exit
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
