#!/bin/sh
# Prints "loaded" for a kernel module that is loaded or built in.
if [ -d "/sys/module/$(printf %s "$1" | tr - _)" ] || modprobe --show-depends -- "$1" 2>/dev/null | grep -q '^builtin '; then
  echo loaded
elif ! modprobe --quiet --dry-run -- "$1" 2>/dev/null; then
  echo unknown
fi
