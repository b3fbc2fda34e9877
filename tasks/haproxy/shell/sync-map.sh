#!/bin/sh
# Sets the running worker's copy of the map in $1 to the file's values, and reads them back.
map=$1
[ -n "$(admin 'show info')" ] || exit 1
# A configuration without business VIPs does not load the map.
admin 'show map' | grep -qF "($map)" || exit 0
# The message first, so that no answer carries the old one.
for key in message mode; do
  value=$(sed -n "s/^$key //p" "$map")
  admin "set map $map $key $value" >/dev/null
  admin "show map $map" | cut -d ' ' -f 2- | grep -qxF -- "$key $value" || exit 1
done
