#!/bin/bash
# Gives a twin the same keys and machine id in every lab, so that what Ansible did in an earlier one still compares.
# Usage: keep-identity.sh LAYER KEYS NAME
set -euo pipefail
layer=$1 keys=$2 name=$3

echo "$name" | md5sum | cut -d ' ' -f 1 >"$layer/etc/machine-id"
cp "$keys"/ssh_host_ed25519_key{,.pub} "$layer/etc/ssh"
for file in "$layer"/{root,home/*}/.ssh/authorized_keys; do cp "$keys/id_ed25519.pub" "$file"; done
