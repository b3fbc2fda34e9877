#!/bin/bash
# Creates the controller's namespace and its bridge. It gets no route, so no packet can leave the lab.
# Usage: create-bridge.sh NAMESPACE MAC
set -euo pipefail
namespace=$1 mac=$2

ip netns add "$namespace"
ip -n "$namespace" link set lo up
ip -n "$namespace" link add br0 address "$mac" type bridge mcast_snooping 0
ip -n "$namespace" link set br0 up
