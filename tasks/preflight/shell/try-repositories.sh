#!/bin/sh
# Has the package manager read its repositories into a folder of its own, within $1 seconds.
# Prints its name and exit status, and then its output. Without a known package manager it prints nothing.
seconds=$1
scratch=
trap '[ -z "$scratch" ] || rm -rf "$scratch"' EXIT
trap exit HUP INT PIPE TERM

try() {
  output=$(timeout -k 5 "$seconds" "$@" 2>&1)
  printf '%s %s\n%s\n' "$1" $? "$output"
}

# SUSE has an apt-get that only calls zypper.
if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  scratch=$(mktemp -d /run/provision-repositories.XXXXXX) && chmod 755 "$scratch" || exit
  # The hooks would write elsewhere. A Release file proves the way, the trust and the key, and only a flat repository may lack one.
  printf '%s\n' '#clear APT::Update;' '#clear Acquire::IndexTargets;' \
    'Acquire::IndexTargets::deb::Packages { flatMetaKey "Packages"; ShortDescription "Packages"; Optional "0"; };' \
    "Acquire::IndexTargets::deb::Packages::flatDescription \"\$(RELEASE) Packages\";" \
    'Acquire { Retries "0"; http::Timeout "10"; https::Timeout "10"; };' \
    "Dir { State::Lists \"$scratch\"; Cache \"$scratch\"; Cache::pkgcache \"\"; Cache::srcpkgcache \"\"; };" >"$scratch/apt.conf"
  mkdir "$scratch/partial"
  try apt-get -q -c "$scratch/apt.conf" update
elif manager=$(command -v dnf || command -v yum); then
  scratch=$(mktemp -d /var/tmp/provision-repositories.XXXXXX) || exit
  # The proxy task writes this file when dnf.conf cannot hold the proxy.
  set -a
  # shellcheck disable=SC1091
  [ ! -f /etc/provision/dnf.env ] || . /etc/provision/dnf.env
  set +a
  # Red Hat's plugins rewrite files under /etc.
  try "${manager##*/}" -y --disableplugin=subscription-manager,product-id --setopt="cachedir=$scratch" \
    --setopt="logdir=$scratch" --setopt="persistdir=$scratch" --setopt=timeout=10 --setopt=retries=1 \
    --setopt='*.skip_if_unavailable=0' makecache
elif command -v zypper >/dev/null; then
  scratch=$(mktemp -d /var/tmp/provision-repositories.XXXXXX) || exit
  export ZYPP_LOGFILE="$scratch/log"
  try zypper --non-interactive --cache-dir "$scratch" refresh
fi
