#!/bin/sh
# Prints a file's attributes and content; from $2 bytes on, its attributes, size and digest.
[ -e "$1" ] || confirm_absent "$1"
[ -f "$1" ] || exit 0
attributes=$(stat -L -c '%s %a %u %g %U %G' -- "$1") || exit
size=${attributes%% *}
if [ "$size" -lt "$2" ]; then
  echo "${attributes#* }"
  exec cat -- "$1"
fi
digest=$(sha256sum <"$1") || exit
printf '%s\t%s\t%s\n' "${attributes#* }" "$size" "${digest%% *}"
