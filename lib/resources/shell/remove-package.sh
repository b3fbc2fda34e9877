#!/bin/sh
# Removes one package. The low-level tools refuse where apt, dnf and zypper would take its dependents along.
if command -v apt-get >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  dpkg --no-act --remove "$1" >/dev/null || exit
  apt-get -qq -y -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 remove "$1"
else
  rpm --erase "$1"
fi
