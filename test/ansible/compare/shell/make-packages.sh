#!/bin/bash
# Adds the package lab-sample to OUT/debs in two versions, and makes OUT/docker, a signed repository laid out as Docker's.
# There, containerd.io is Debian's containerd. Docker's own packages are empty but for a group and a unit that sleeps.
# Usage: make-packages.sh OUT IMAGE
set -euo pipefail
umask 022
out=$1
suite=$(sed -n 's/^VERSION_CODENAME=//p' "$2/usr/lib/os-release")
architecture=$(dpkg --print-architecture)
docker=$out/docker/linux/debian
work=$(mktemp -d)
export GNUPGHOME=$work
trap 'gpgconf --kill gpg-agent; rm -rf "$work"' EXIT

# put PACKAGE PATH LINE...
put() {
  mkdir -p "$(dirname "$work/$1/$2")"
  printf '%s\n' "${@:3}" >"$work/$1/$2"
}

# pack PACKAGE VERSION FOLDER
pack() {
  put "$1" DEBIAN/control "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: Lab <lab@corp.test>' \
    'Description: A package of the lab'
  dpkg-deb --build "$work/$1" "$3"
}

for version in 1.0 2.0; do
  put lab-sample usr/share/lab-sample/version "$version"
  put lab-sample etc/lab-sample.conf "version=$version"
  put lab-sample DEBIAN/conffiles /etc/lab-sample.conf
  pack lab-sample "$version" "$out/debs"
done

mkdir -p "$docker"/{pool,"dists/$suite/stable/binary-$architecture"}
dpkg-deb --raw-extract "$out"/debs/containerd_*.deb "$work/containerd"
# Docker's package brings runc with it, and its role removes Debian's.
dpkg-deb --extract "$out"/debs/runc_*.deb "$work/containerd"
sed -i -E -e 's/^Package: .*/Package: containerd.io\nConflicts: containerd, runc/' -e '/^(Source|Conflicts|Breaks):/d' \
  -e 's/^Depends: .*/Depends: libc6, libseccomp2/' "$work/containerd/DEBIAN/control"
dpkg-deb -Zgzip -z1 --build "$work/containerd" "$docker/pool"
put docker-ce lib/systemd/system/docker.service '[Service]' 'ExecStart=/bin/sleep infinity' '[Install]' 'WantedBy=multi-user.target'
put docker-ce DEBIAN/postinst '#!/bin/sh' 'groupadd --force --system docker'
chmod +x "$work/docker-ce/DEBIAN/postinst"
for name in docker-{ce,ce-cli,ce-rootless-extras,buildx-plugin,compose-plugin}; do pack "$name" 1.0 "$docker/pool"; done

cd "$docker"
index=stable/binary-$architecture/Packages
dpkg-scanpackages pool >"dists/$suite/$index"
gpg --batch --passphrase '' --quick-generate-key 'Lab <lab@corp.test>' rsa2048 sign never
gpg --armor --export >"$docker/gpg"
cd "dists/$suite"
gpg --batch --clearsign >InRelease <<END
Suite: $suite
Components: stable
Architectures: $architecture
Date: $(date --utc --rfc-email)
SHA256:
 $(sha256sum "$index" | cut -d ' ' -f 1) $(stat --format=%s "$index") $index
END
