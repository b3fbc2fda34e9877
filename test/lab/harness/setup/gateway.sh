#!/bin/bash
# Adds the proxy and the sites behind it to the gateway's layer.
# Usage: gateway.sh LAYER CREDENTIALS
set -euo pipefail
umask 022
layer=$1 credentials=$2
here=$(dirname "$0")
config=$here/config
units=$layer/etc/systemd/system

mkdir -p "$layer"/etc/{lab,docker/registry} "$units/multi-user.target.wants"
echo '127.0.0.1 packages.corp.test registry.corp.test www.corp.test' >>"$layer/etc/hosts"
install -m 644 "$config"/{nginx,squid}.conf "$credentials"/{corporate-ca,sites,mirror}.{pem,key} "$layer/etc/lab"
install -m 644 "$config/gateway.conf" "$layer/etc/lab/servers.conf"
install -m 644 "$config/registry.yml" "$layer/etc/docker/registry/config.yml"
install -m 644 /dev/null "$layer/etc/lab/proxy-login"
install -m 755 "$here"/{check-login,push-image}.sh "$layer/etc/lab"

ln -s /dev/null "$units/squid.service"
for unit in backend proxy push-image; do
  install -m 644 "$config/$unit.service" "$units"
  ln -s "../$unit.service" "$units/multi-user.target.wants"
done
