#!/bin/bash
# Writes what every machine has of its own: names, host key and authorized keys.
# Usage: machine.sh LAYER CREDENTIALS NAME ADDRESS GATEWAY_ADDRESS
set -euo pipefail
umask 022
layer=$1 credentials=$2 name=$3 address=$4 gateway=$5

authorize() {
  local home=$layer/$1 id=$2
  install -d -m 700 -o "$id" -g "$id" "$home" "$home/.ssh"
  install -m 600 -o "$id" -g "$id" "$credentials/id_ed25519.pub" "$home/.ssh/authorized_keys"
}

mkdir -p "$layer"/{etc/ssh,home}
echo "$name" >"$layer/etc/hostname"
tr -d - </proc/sys/kernel/random/uuid >"$layer/etc/machine-id"
printf '%s\n' '127.0.0.1 localhost' '::1 localhost' "$address $name" "$gateway mirror.corp.test" >"$layer/etc/hosts"
ssh-keygen -q -t ed25519 -N '' -C "$name" -f "$layer/etc/ssh/ssh_host_ed25519_key"

authorize root 0
authorize home/ops 1001
authorize home/nosudo 1002
authorize home/asksudo 1003
