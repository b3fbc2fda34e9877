#!/bin/sh
# Prints "loaded" for a kernel module that is loaded or built in, and "unknown" or "no modprobe" for one that cannot be loaded.
if [ -d "/sys/module/$(printf %s "$1" | tr - _)" ]; then
  echo loaded
  exit 0
fi
modprobe --quiet --dry-run -- "$1" 2>/dev/null
case $? in
  0) modprobe --quiet --dry-run --first-time -- "$1" 2>/dev/null || echo loaded ;;
  1) echo unknown ;;
  *) echo 'no modprobe' ;;
esac
