#!/bin/sh
# needs-daemon-reload.sh VERB [UNIT]: prints "yes" when systemd has not read what is on disk.
# shellcheck disable=SC3013
if [ "$1" = daemon-reexec ]; then
  case $(readlink /proc/1/exe) in *' (deleted)') echo yes && exit ;; esac
fi
# systemd tracks only the files of loaded units. Each reload makes this folder anew.
stamp=/run/systemd/generator
case ${2-} in
  '') others='/etc/fstab /etc/crypttab /etc/init.d /etc/systemd/system /etc/systemd/system/*.wants' ;;
  *.mount | *.automount | *.swap | *.target) others='/etc/fstab /etc/crypttab' ;;
  *) others='' ;;
esac
for file in /etc/systemd/system.conf /etc/systemd/system.conf.d /etc/systemd/system.conf.d/* $others; do
  if [ -d "$stamp" ] && [ "$file" -nt "$stamp" ]; then echo yes && exit; fi
done
systemctl show --property NeedDaemonReload --value -- "${2-*}" 2>/dev/null | grep -m 1 -x yes
exit 0
