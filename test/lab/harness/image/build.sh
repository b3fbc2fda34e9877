#!/bin/bash
# Builds the images base, balancer, kubernetes and gateway in OUT.
# Usage: build.sh OUT SUITE MIRROR KEYRING SUDO_PASSWORD
set -euo pipefail
umask 022
out=$1 suite=$2 mirror=$3 keyring=$4 sudo_password=$5
here=$(dirname "$0")
export LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive

# Runs one of these scripts, offline, with IMAGE as its root.
inside() {
  local image=$1 script=$2
  shift 2
  unshare --net --uts --pid --fork --mount-proc --root="$out/$image" bash -c "$(<"$here/$script")" "$script" "$@"
}

# derive IMAGE UNIT...: the units are those that its packages would start at boot.
derive() {
  cp -a "$out/base" "$out/$1"
  mv "$out/debs/$1" "$out/$1/debs"
  inside "$1" install-packages.sh "${@:2}"
}

# The host may need its proxy or its other download settings to reach the mirror.
apt-config dump | { grep -E '^Acquire::(https?::|Check-)' || true; } >"$out/apt.conf"

# shellcheck disable=SC2016 # mmdebstrap's shell expands the hook.
LAB_RECIPE=$here LAB_DEBS=$out/debs mmdebstrap --mode=root --variant=apt \
  --keyring="$keyring" --aptopt="$out/apt.conf" --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/'{man,info,locale}'/*' --dpkgopt='path-include=/usr/share/locale/fr/*' \
  --include=systemd,systemd-sysv,dbus,libpam-systemd,openssh-server,sudo,ca-certificates,curl,wget,iproute2,procps \
  --include=acl,attr,login,mount,openssh-client,passwd \
  --customize-hook='bash "$LAB_RECIPE/download-packages.sh" "$LAB_DEBS"' \
  "$suite" "$out/base" "deb $mirror $suite main"

inside base prepare-base.sh "$sudo_password"
mv "$out/debs/shells" "$out/base/opt/shells"
derive kubernetes nginx &
kubernetes=$!
derive balancer haproxy keepalived &
balancer=$!
derive gateway nginx
wait "$kubernetes"
wait "$balancer"

bash "$here/index-repository.sh" "$out/debs/repository"
mv "$out/debs/repository" "$out/gateway/srv/packages"
# Only the benchmark against Ansible installs these.
mv "$out/debs/python" "$out/python"
rm -r "$out/debs" "$out/apt.conf"
sync --file-system "$out"
