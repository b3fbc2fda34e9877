#!/bin/bash
# Downloads packages from Debian into OUT, with the dependencies that IMAGE lacks. An empty SUITE is that of IMAGE.
# Usage: download-packages.sh OUT IMAGE SUITE MIRROR KEYRING PACKAGE...
set -euo pipefail
out=$1 image=$2 suite=$3 mirror=$4 keyring=$5
shift 5
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
[ -n "$suite" ] || suite=$(sed -n 's/^VERSION_CODENAME=//p' "$image/usr/lib/os-release")

mkdir -p "$apt"/{lists/partial,none} "$out/partial"
[ -d "$keyring" ] || signed="[signed-by=$keyring]"
echo "deb ${signed:-} $mirror $suite main" >"$apt/sources.list"
options=(
  -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts="$apt/none" -o Dir::State::Lists="$apt/lists"
  -o Dir::State::status="$image/var/lib/dpkg/status" -o Dir::State::extended_states="$apt/states"
  -o Dir::Cache="$apt" -o Dir::Cache::archives="$out" -o Debug::NoLocking=true -o APT::Sandbox::User=root
  -o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::Languages=none -o Acquire::GzipIndexes=false
)
apt-get -qq "${options[@]}" update || exit 69
# One at a time, since some exclude each other, as time daemons do.
for package; do
  apt-get -qq "${options[@]}" install --download-only --no-install-recommends "$package" || exit 69
done
rm -rf "$out/partial" "$out/lock"
