#!/bin/sh
# Reads all the files in "$@" with two processes. Prints a line with 1 or 0 for each, by whether it exists; then a
# line of attributes for each one that does; then their contents, one after another.
for file in "$@"; do
  shift
  if [ -f "$file" ]; then
    set -- "$@" "$file"
    printf 1
  elif [ -e "$file" ]; then
    printf 'x'
  else
    printf 0
  fi
done
echo
[ $# -eq 0 ] || { stat -L -c '%s %a %u %g %U %G' -- "$@" && exec cat -- "$@"; }
