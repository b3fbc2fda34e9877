#!/bin/bash
# Runs inside the virtual machine's image, after prepare-base.sh. Under emulation each process costs a tenth of a second.
set -euo pipefail

# A test starts what it needs. Keeping a unit's SysV script in step would take seconds.
rm -f /etc/init.d/*
systemctl disable containerd docker.service docker.socket haproxy keepalived getty@tty1 remote-fs.target systemd-pstore
systemctl mask sshd-keygen.service ldconfig.service modprobe@.service sys-kernel-{debug,tracing,config}.mount \
  sys-fs-fuse-connections.mount systemd-{journal-catalog-update,journal-flush,machine-id-commit,firstboot}.service \
  systemd-{binfmt,random-seed,update-done,tmpfiles-setup-dev-early}.service kmod-static-nodes.service
rm -rf /var/log/journal
# There is no udev to load these.
printf '%s\n' virtio_blk virtio_net >/etc/modules-load.d/lab.conf

cat >/etc/systemd/system/lab.service <<'END'
[Unit]
Description=Give the machine its identity and its address
# tar closes a folder to other users while it unpacks into it.
Before=dbus.service systemd-logind.service ssh.service network.target network-online.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /etc/lab/first-boot.sh

[Install]
WantedBy=multi-user.target
END
systemctl enable lab.service
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

# The kernel's command line says whether SELinux is on, and whether it enforces.
# Each change of the policy compiles all its modules, so those of programs that are not here stay out.
# The base module needs xserver, and that needs getty and xdg.
store=/var/lib/selinux/default/active/modules
needed=' apt getty haproxy iptables netutils ssh su sudo unconfined xdg xserver '
for package in /usr/share/selinux/default/*.pp.bz2; do
  module=$(basename "$package" .pp.bz2)
  [[ $module == base || $needed == *" $module "* ]] || rm -rf "${store:?}/100/$module" "$store/disabled/$module"
done
semodule --noreload --install /etc/lab/keepalived.cil
