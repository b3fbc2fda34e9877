#!/bin/bash
# Runs on a twin: prints what it has besides files, as lines of "KIND NAME<tab>VALUE".
for _ in {1..100}; do
  [ -n "$(systemctl list-jobs --no-legend)" ] || break
  sleep 0.1
done

# shellcheck disable=SC2016 # dpkg-query expands these.
dpkg-query --show --showformat='package ${Package}\t${Version} ${db:Status-Want} ${db:Status-Status}\n'
awk '/^Package:/ { name = $2 } /^Auto-Installed: 1/ { print "package " name "\tautomatic" }' /var/lib/apt/extended_states
systemctl list-unit-files --no-legend | awk '{ print "unit " $1 "\t" $2 }'
systemctl list-units --plain --no-legend --type=service,socket,timer,path,mount | awk '{ print "unit " $1 "\t" $3 }'
sysctl --all --pattern '^net\.' | sed 's/\t/ /g; s/^/sysctl /; s/ = /\t/'
printf 'hostname\t%s\n' "$(uname --nodename)"
for program in {iptables,ip6tables}{,-legacy}-save; do
  "$program" | sed "/^#/d; s/ \[[0-9:]*\]$//; s/^/firewall $program\t/"
done
nft --stateless list ruleset | sed 's/\t/  /g; s/^/firewall nft\t/'
