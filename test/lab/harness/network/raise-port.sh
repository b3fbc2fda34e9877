#!/bin/bash
# Brings a bridge port up and waits until it forwards.
# Usage: raise-port.sh BRIDGE_NAMESPACE PORT
set -euo pipefail
hub=$1 port=$2

ip -n "$hub" link set dev "$port" up
until [[ $(ip -n "$hub" -details link show dev "$port") == *'state forwarding'* ]]; do
  if ((SECONDS > 10)); then
    echo "The bridge port $port does not forward. Is eth0 down inside the machine?" >&2
    exit 1
  fi
  sleep 0.02
done
