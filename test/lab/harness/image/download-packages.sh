#!/bin/bash
# An mmdebstrap hook: downloads each set of packages with the dependencies that the base image lacks.
# Usage: download-packages.sh OUT
set -euo pipefail
out=$1

download() {
  local folder=$out/$1
  shift
  mkdir -p "$folder/partial"
  APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get install --yes --download-only -o Dir::Cache::archives="$folder" "$@"
  rm -rf "$folder/partial" "$folder/lock"
}

download balancer haproxy keepalived socat nftables
download kubernetes containerd nginx
download gateway squid-openssl docker-registry nginx
download repository haproxy keepalived socat ufw firewalld netbase
download python python3 python3-apt

# Without their dependencies, since fish would bring Python. A test unpacks them.
mkdir -p "$out/shells"
cd "$out/shells"
APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download fish fish-common libpcre2-32-0 tcsh
