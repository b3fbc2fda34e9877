#!/bin/bash
# Makes the virtual machine's disk in OUT, with its SELinux labels, which would take minutes to set under emulation.
# Usage: build-disk.sh OUT PACKAGES SUDO_PASSWORD
set -euo pipefail
umask 022
out=$1 packages=$2 sudo_password=$3
here=$(dirname "$0")
root=$out/root
export LC_ALL=C.UTF-8

inside() {
  unshare --net --uts --pid --fork --mount-proc --root="$root" "$@"
}

cp -a "$packages/root" "$root"
install -D -m 644 -t "$root/etc/lab" "$here/keepalived.cil"
install -m 755 -t "$root/etc/lab" "$here/first-boot.sh"
inside bash -c "$(<"$here/../image/prepare-base.sh")" prepare-base.sh "$sudo_password"
inside bash -c "$(<"$here/prepare.sh")"
mv "$root"/boot/vmlinuz-* "$out/kernel"
cp "$root/usr/bin/busybox" "$out"
inside setfiles -F -m -e /proc /etc/selinux/default/contexts/files/file_contexts /
# Without these options the kernel would spend its first minutes on writing zeros.
mke2fs -q -t ext4 -E lazy_itable_init=0,lazy_journal_init=0 -d "$root" "$out/disk" 4G
rm -rf "$root"
