#!/bin/sh
# Prints "loaded" for a kernel module that is loaded or built in, and "unknown" for one that cannot be loaded.
if [ -d "/sys/module/$(printf %s "$1" | tr - _)" ]; then
  echo loaded
elif ! modprobe --quiet --dry-run -- "$1" 2>/dev/null; then
  echo unknown
elif ! modprobe --quiet --dry-run --first-time -- "$1" 2>/dev/null; then
  echo loaded
fi
