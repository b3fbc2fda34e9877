#!/bin/bash
# Puts Kubernetes' programs from conda-forge and Debian 13's etcd into OUT/usr/local/bin. All of them are static.
# Usage: download.sh OUT MIRROR KEYRING
set -euo pipefail
umask 022
bin=$1/usr/local/bin mirror=$2 keyring=$3
work=$1/work
mkdir -p "$bin" "$work"/{lists/partial,cache}
cd "$work"

unavailable() {
  echo "$1" >&2
  exit 69
}

installer=$(command -v micromamba mamba conda | head -n 1) || true
[ -n "$installer" ] || unavailable 'Install micromamba, mamba or conda, which fetches Kubernetes from conda-forge.'
"$installer" create --yes --quiet --no-deps --prefix "$work/conda" --override-channels --channel conda-forge \
  kubernetes-{server,node,client}=1.34 >&2 &
conda=$!

# The etcd of conda-forge and of Debian 12 is too old for this Kubernetes.
echo "deb [signed-by=$keyring] $mirror trixie main" >sources.list
[ -f "$keyring" ] || echo "deb $mirror trixie main" >sources.list
apt=(apt-get -qq -o APT::Sandbox::User=root -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o Acquire::Languages=none)
has_etcd=true
{ "${apt[@]}" update && "${apt[@]}" download etcd-server etcd-client; } || has_etcd=false

wait "$conda" || unavailable 'conda-forge gave no Kubernetes 1.34.'
"$has_etcd" || unavailable 'The Debian mirror gave no etcd.'
for package in *.deb; do dpkg-deb -x "$package" debian; done
cp conda/bin/kube{adm,ctl,let,-apiserver,-controller-manager,-scheduler,-proxy} debian/usr/bin/etcd{,ctl,utl} "$bin"
cd /
rm -rf "$work"
