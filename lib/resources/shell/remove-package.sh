#!/bin/sh
# Removes one package. The low-level tools refuse where apt, dnf and zypper would take its dependents along.
if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  dpkg --no-act --remove "$1" >/dev/null || exit
  apt-get -qq -y -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 remove "$1"
else
  # rpm waits for its lock only on a terminal. A package may be installed in several versions or architectures.
  attempts=0
  until output=$(rpm --erase --allmatches "$1" 2>&1); do
    attempts=$((attempts + 1))
    case $output in *'transaction lock'*'temporarily unavailable'*) [ "$attempts" -ge 150 ] || { sleep 2 && continue; } ;; esac
    printf '%s\n' "$output"
    exit 1
  done
fi
