#!/bin/sh
# Prints "NAME loaded|loadable|blocked|missing" for each kernel module in "$@". It loads none.

# One that is built in has a folder only if it has parameters, and a container may have no /sys/module at all.
is_loaded() {
  [ -d "/sys/module/$1" ] || case $1 in
    overlay) grep -qw overlay /proc/filesystems ;;
    br_netfilter) [ -e /proc/sys/net/bridge/bridge-nf-call-iptables ] ;;
    nf_conntrack) [ -e /proc/sys/net/netfilter/nf_conntrack_max ] ;;
    *) false ;;
  esac
}

state_of() {
  if is_loaded "$1"; then
    echo loaded
  elif ! steps=$(modprobe --dry-run --verbose "$1" 2>/dev/null); then
    echo missing
  elif [ -z "$steps" ]; then
    echo loaded
  elif printf '%s\n' "$steps" | grep -Eq '^install +([^ ]*/)?(true|false) *$' || grep -qs 1 /proc/sys/kernel/modules_disabled; then
    echo blocked
  else
    echo loadable
  fi
}

for name in "$@"; do echo "$name $(state_of "$name")"; done
