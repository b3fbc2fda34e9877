#!/bin/bash
# Creates a machine's namespace and wires its eth0 to the bridge.
# Usage: plug.sh BRIDGE_NAMESPACE PORT NAMESPACE MAC
set -euo pipefail
hub=$1 port=$2 namespace=$3 mac=$4

ip netns add "$namespace"
ip -n "$hub" link add "$port" master br0 type veth peer name eth0 address "$mac" netns "$namespace"
# Duplicate address detection would hold back the link-local address for a second or two.
nsenter --net="/run/netns/$namespace" sh -c 'echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad'
ip -n "$namespace" link set lo up
ip -n "$namespace" link set eth0 up
bash "$(dirname "$0")/raise-port.sh" "$hub" "$port"
