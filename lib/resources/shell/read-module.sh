#!/bin/sh
# Prints "loaded" or "built in" for a kernel module that is there. For one that cannot be loaded, now or at boot, it
# prints "unknown", "no modprobe" or "blocked LINE".
name=$1
case $name in *-*) name=$(printf %s "$name" | tr - _) ;; esac
if [ -d "/sys/module/$name" ]; then
  if [ -e "/sys/module/$name/initstate" ]; then echo loaded; else echo 'built in'; fi
  exit 0
fi
modprobe --quiet --dry-run -- "$1" 2>/dev/null
case $? in
  0) ;;
  1) echo unknown && exit ;;
  *) echo 'no modprobe' && exit ;;
esac
if ! modprobe --quiet --dry-run --first-time -- "$1" 2>/dev/null; then
  # An alias, or a part of the kernel that has no folder in /sys/module.
  if modprobe --show-depends -- "$1" 2>/dev/null | grep -q '^builtin '; then echo 'built in'; else echo loaded; fi
  exit 0
fi
# modprobe would pass over a blacklist, but systemd obeys it at boot.
modprobe --showconfig 2>/dev/null | grep -m 1 -E "^(blacklist $name|install $name ([a-z/]*/)?(true|false)) *\$" | sed 's/^/blocked /'
