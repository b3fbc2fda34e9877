#!/bin/sh
# Runs at each boot of the virtual machine. At the first, it unpacks the files that the second drive holds.
set -eu
if [ ! -e /etc/lab/network.sh ]; then
  unpacked=$(tar --extract --verbose --keep-directory-symlink --no-overwrite-dir --directory / --file /dev/vda)
  [ ! -e /sys/fs/selinux/enforce ] || printf '%s\n' "$unpacked" | sed 's,^,/,' | restorecon -F -f -
  cat /etc/hostname >/proc/sys/kernel/hostname
  sync
fi
# shellcheck disable=SC1091
. /etc/lab/network.sh
