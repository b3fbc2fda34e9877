#!/bin/bash
# Adds containerd's settings and the stand-in backends to the layer of a control plane or a worker.
# Usage: kubernetes.sh LAYER CREDENTIALS ROLE
set -euo pipefail
umask 022
layer=$1 credentials=$2 role=$3
config=$(dirname "$0")/config
units=$layer/etc/systemd/system

mkdir -p "$layer"/etc/{lab,containerd} "$units/multi-user.target.wants"
install -m 644 "$config/containerd.toml" "$layer/etc/containerd/config.toml"
install -m 644 "$config/nginx.conf" "$credentials"/backend.{pem,key} "$layer/etc/lab"
install -m 644 "$config/$role.conf" "$layer/etc/lab/servers.conf"
install -m 644 "$config/backend.service" "$units"
ln -s ../backend.service "$units/multi-user.target.wants"
