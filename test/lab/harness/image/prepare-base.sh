#!/bin/bash
# Runs inside the base image: makes it a freshly installed server in a closed network.
# Usage: prepare-base.sh SUDO_PASSWORD
set -euo pipefail

useradd --create-home --shell /bin/bash --uid 1001 ops
useradd --create-home --shell /bin/bash --uid 1002 nosudo
useradd --create-home --shell /bin/bash --uid 1003 asksudo
echo "asksudo:$1" | chpasswd
printf '%s\n' 'ops ALL=(ALL:ALL) NOPASSWD: ALL' 'asksudo ALL=(ALL:ALL) ALL' >/etc/sudoers.d/lab
chmod 440 /etc/sudoers.d/lab

rm -f /etc/ssh/ssh_host_*
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' >/etc/ssh/sshd_config.d/lab.conf
# All tests come from one address, so a test of a refused login would lock out the next one.
if grep -qi persourcepenalties /usr/sbin/sshd; then
  echo 'PerSourcePenalties no' >>/etc/ssh/sshd_config.d/lab.conf
fi
# This key exchange would take most of the time of each login with OpenSSH.
echo 'KexAlgorithms -sntrup*' >>/etc/ssh/sshd_config.d/lab.conf
# Each login would run these, and most would start the user's systemd anew.
rm -f /etc/update-motd.d/*
mkdir -p /etc/systemd/logind.conf.d
printf '[Login]\nUserStopDelaySec=infinity\n' >/etc/systemd/logind.conf.d/lab.conf

# With 140 public roots each rebuild of the trust store takes a second, and proves no more.
sed -i '/^mozilla/{/ISRG/!d}' /etc/ca-certificates.conf
update-ca-certificates --fresh

rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/* /usr/sbin/policy-rc.d
rm -f /etc/apt/apt.conf.d/*mmdebstrap /etc/dpkg/dpkg.cfg.d/*mmdebstrap
echo 'deb [trusted=yes] https://packages.corp.test/ ./' >/etc/apt/sources.list

rm -f /etc/resolv.conf
touch /etc/resolv.conf

# An idle node's files must not change.
systemctl mask {apt-daily,apt-daily-upgrade,dpkg-db-backup,e2scrub_all,fstrim,logrotate,systemd-tmpfiles-clean}.timer
systemctl mask console-getty.service e2scrub_reap.service

# A container needs none of these, and they would run at each boot or each reload of systemd.
systemctl mask dev-hugepages.mount getty-static.service \
  systemd-{remount-fs,sysusers,tmpfiles-setup-dev,update-utmp,update-utmp-runlevel}.service
mkdir -p /etc/systemd/system-generators
for generator in /lib/systemd/system-generators/*; do
  [[ $generator == *-fstab-* ]] || ln -s /dev/null "/etc/systemd/system-generators/${generator##*/}"
done
