#!/bin/bash
# Builds OUT/root: the lab's base system with dnf, p11-kit, firewalld and podman.
# zypper conflicts with dnf's plugins, so it only lies in /debs.
# Usage: build-image.sh OUT SUITE MIRROR KEYRING PREPARE_BASE SUDO_PASSWORD
set -euo pipefail
umask 022
out=$1 suite=$2 mirror=$3 keyring=$4 prepare_base=$5 sudo_password=$6
export LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive

apt-config dump | { grep -E '^Acquire::(https?::|Check-)' || true; } >"$out/apt.conf"
# shellcheck disable=SC2016 # mmdebstrap's shell expands the hooks.
if ! mmdebstrap --mode=root --variant=apt \
  --keyring="$keyring" --aptopt="$out/apt.conf" --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/'{man,info,locale}'/*' --dpkgopt='path-include=/usr/share/locale/fr/*' \
  --include=systemd,systemd-sysv,dbus,libpam-systemd,openssh-server,sudo,ca-certificates,curl,iproute2,procps,netbase \
  --include=dnf,dnf-plugins-core,python3-dbus,python3-iniparse,rpm,createrepo-c,p11-kit,firewalld,podman \
  --include=haproxy,keepalived,socat \
  --customize-hook='mkdir -p "$1/debs/partial"' \
  --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get install -y -d -o Dir::Cache::archives="$1/debs" zypper libproxy1v5' \
  "$suite" "$out/root" "deb $mirror $suite main" 2>"$out/log"; then
  tail -n 20 "$out/log" >&2
  ! grep -m 1 -E 'Failed to fetch|does not have a Release file' "$out/log" >&2 || exit 69
  exit 1
fi
unshare --net --uts --pid --fork --mount-proc --root="$out/root" bash -c "$(<"$prepare_base")" prepare-base.sh "$sudo_password"
rm "$out/apt.conf" "$out/log"
