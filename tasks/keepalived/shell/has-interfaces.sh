#!/bin/sh
# Fails unless the node has each interface that the configuration in $config names. Keepalived would wait for it.
# shellcheck disable=SC2154
awk '$1 == "interface" { print $2 } $2 == "dev" && NF == 3 { print $3 }' "$config" | sort -u | while read -r name; do
  ip link show dev "$name" >/dev/null || exit
done
