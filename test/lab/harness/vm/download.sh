#!/bin/bash
# Installs Debian 13 with a kernel in OUT.
# Usage: download.sh OUT MIRROR KEYRING
set -euo pipefail
umask 022
out=$1 mirror=$2 keyring=$3
export LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive

unavailable() {
  echo "$1" >&2
  exit 69
}

[ "$(dpkg --print-architecture)" = amd64 ] || unavailable 'its packages are those of amd64, and this machine is none'

# The host may need its proxy or its other download settings to reach the mirror.
apt-config dump | { grep -E '^Acquire::(https?::|Check-)' || true; } >"$out/apt.conf"

# The kernel needs no initrd, but its package demands a maker of one. INITRD=No leaves that idle.
INITRD=No mmdebstrap --mode=root --variant=apt --keyring="$keyring" --aptopt="$out/apt.conf" --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/'{man,info,locale,doc}'/*' \
  --include=linux-image-cloud-amd64,tiny-initramfs,kmod,systemd,systemd-sysv,dbus,openssh-server,sudo \
  --include=ca-certificates,curl,iproute2,procps,haproxy,keepalived,socat,conntrack,iptables \
  --include=containerd,containernetworking-plugins,docker.io,docker-cli,busybox-static \
  --include=selinux-policy-default,policycoreutils,selinux-utils \
  trixie "$out/root" "deb $mirror trixie main" 2>&1 | tee "$out/log" && exit
! grep -qE '^E: (Failed to fetch|.*Release file)' "$out/log" || unavailable "$(grep -m 1 '^E: ' "$out/log")"
exit 1
