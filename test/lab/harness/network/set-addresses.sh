#!/bin/bash
# Gives a device these two addresses and removes any other.
# Usage: set-addresses.sh NAMESPACE DEVICE IPV4 IPV6
set -euo pipefail
namespace=$1 device=$2 ipv4=$3/24 ipv6=$4/64

read -r _ _ present < <(ip -n "$namespace" -brief address show dev "$device" scope global) || true
for address in $present; do
  [[ $address == "$ipv4" || $address == "$ipv6" ]] || ip -n "$namespace" address delete "$address" dev "$device"
done
# systemd-networkd fails to take over an address that has no broadcast address.
ip -n "$namespace" address replace "$ipv4" broadcast + dev "$device"
ip -n "$namespace" address replace "$ipv6" dev "$device" nodad
