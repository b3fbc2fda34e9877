#!/bin/sh
# Prints "selinux" when SELinux is on, and the name of the firewall that is.
[ ! -e /sys/fs/selinux/enforce ] || echo selinux
if command -v firewall-cmd >/dev/null && systemctl --quiet is-active firewalld; then
  echo firewalld
elif command -v ufw >/dev/null && grep -sq '^ENABLED=yes' /etc/ufw/ufw.conf; then
  echo ufw
fi
