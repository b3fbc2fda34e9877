#!/bin/sh
# Prints the name, the mode and the content in base64 of each file in the folder $1.
for file in "$1"/* "$1"/.*; do
  [ -f "$file" ] || continue
  printf '%s\0' "${file##*/}" && stat -L --printf '%a ' -- "$file" && base64 -w0 -- "$file" && printf '\0' || exit
done
