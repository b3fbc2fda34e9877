#!/bin/sh
# Reads all the files in "$@" with two processes, and a third if some are missing. Prints a line with 1 or 0 for each, by whether it exists; then a
# line of attributes for each one that does; then their contents, one after another.
unseen() {
  for file in "$@"; do
    shift
    [ -e "$file" ] || set -- "$@" "$file"
  done
  [ $# -eq 0 ] || confirm_absent "$@"
}

unseen "$@"
presence=
for file in "$@"; do
  shift
  if [ -f "$file" ]; then
    set -- "$@" "$file"
    presence=${presence}1
  elif [ -e "$file" ]; then
    presence=${presence}x
  else
    presence=${presence}0
  fi
done
echo "$presence"
[ $# -eq 0 ] || { stat -L -c '%s %a %u %g %U %G' -- "$@" && exec cat -- "$@"; }
