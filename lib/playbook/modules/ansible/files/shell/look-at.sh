#!/bin/sh
# Prints a paragraph for each path. For a missing one, that is the number of folders above it that are missing too, and
# the group that a setgid folder would give it. A link has more lines: its target and where it ends, in base64, and then
# what is there.
fields='%f\t%u\t%g\t%s\t%i\t%d\t%h\t%.9X\t%.9Y\t%.9Z\t%b\t%o\t%t\t%T\t%U\t%G\n'
for path; do
  if [ -L "$path" ]; then
    stat --printf "$fields" -- "$path" || exit
    { readlink -z -- "$path" && readlink -mz -- "$path"; } | base64 -w0
    echo
    [ ! -e "$path" ] || stat -L --printf "$fields" -- "$path" || exit
  elif [ -e "$path" ]; then
    stat --printf "$fields" -- "$path" || exit
  else
    missing=0
    while path=${path%/*} && [ -n "$path" ] && [ ! -e "$path" ]; do missing=$((missing + 1)); done
    if [ -g "$path/" ]; then stat --printf "$missing %g\n" -- "$path/" || exit; else echo "$missing"; fi
  fi
  echo
done
