#!/bin/sh
# collect.sh FOLDER LABEL...: prints "listening" if the listeners are still there, and those of the labels that they have
# heard. Then it ends them.
folder=$1
shift
[ -f "$folder/lock" ] || exit 0
exec 5<"$folder/lock"

# A packet may still be on its way.
tries=10
for label in "$@"; do
  until grep -qsxF "$label" "$folder"/*; do
    [ $((tries -= 1)) -gt 0 ] || continue 2
    sleep 0.1
  done
  echo "$label"
done
[ ! -d "$folder" ] || echo listening
rm -rf "$folder"
flock -w 5 5 || true
