#!/bin/sh
# firewalld.sh WHERE FLAG...: runs firewall-cmd on the "running" or the "permanent" configuration.
# "offline" is the permanent one too, and does without the daemon where that is stopped.
where=$1
shift
[ "$where" != running ] || exec firewall-cmd "$@"
if [ "$where" = permanent ] || firewall-cmd --state >/dev/null 2>&1; then
  # There is only one default zone.
  [ "$1" = --get-default-zone ] || set -- --permanent "$@"
  exec firewall-cmd "$@"
fi
for flag; do
  shift
  # To the offline program, the usual flag means another thing.
  case $flag in --remove-service=*) flag=--remove-service-from-zone=${flag#*=} ;; esac
  set -- "$@" "$flag"
done
exec firewall-offline-cmd "$@"
