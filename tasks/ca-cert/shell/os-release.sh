#!/bin/sh
# Prints the system's ID and ID_LIKE.
for file in /etc/os-release /usr/lib/os-release; do
  [ -f "$file" ] || continue
  # shellcheck disable=SC1090
  . "$file"
  break
done
echo "$ID $ID_LIKE"
