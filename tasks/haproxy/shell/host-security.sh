#!/bin/sh
# Prints a line for each of these that is true: SELinux is on; its policy has a type of "$@"; the policy cannot be
# changed, and is not enforced; /usr is read-only; a firewall is on.
if [ -e /sys/fs/selinux/enforce ]; then
  echo selinux
  for type; do
    # The kernel refuses a context that the policy does not have.
    ! { printf 'system_u:object_r:%s:s0' "$type" >/sys/fs/selinux/context; } 2>/dev/null || echo "type $type"
  done
  if ! command -v semodule >/dev/null || { [ -e /var/lib/selinux ] && [ ! -w /var/lib/selinux/ ]; }; then
    read -r is_enforcing </sys/fs/selinux/enforce
    [ "$is_enforcing" = 1 ] || echo fixed-policy
  fi
  # A check script that is there already could not be removed.
  [ -w /usr ] || [ -e /usr/libexec/keepalived/provision-check ] || echo read-only-usr
fi
if command -v firewall-cmd >/dev/null && systemctl --quiet is-active firewalld; then
  echo firewalld
elif command -v ufw >/dev/null && grep -sq '^ENABLED=yes' /etc/ufw/ufw.conf; then
  echo ufw
fi
