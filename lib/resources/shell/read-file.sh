#!/bin/sh
# Prints nothing for a missing file; otherwise a line of attributes, then the content.
[ -e "$1" ] || exit 0
if [ ! -f "$1" ]; then
  echo "$1 is not a regular file" >&2
  exit 1
fi
stat -L -c '%a %u %g %U %G' -- "$1" && exec cat -- "$1"
