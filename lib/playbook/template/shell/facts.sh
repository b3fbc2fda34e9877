#!/bin/sh
# Prints one fact a line: a key, a space, and the value.
uname -nrm | {
  read -r hostname kernel architecture
  printf '%s %s\n' hostname "$hostname" kernel "$kernel" architecture "$architecture"
}
echo "cpus $(nproc)"
echo "addresses $(hostname -I 2>/dev/null)"
while read -r key value _; do
  case $key in MemTotal: | SwapTotal:) echo "$key $value" ;; esac
done </proc/meminfo
for manager in apt-get dnf yum zypper; do
  # SUSE has an apt-get that only calls zypper.
  [ "$manager" != apt-get ] || command -v dpkg-query >/dev/null || continue
  ! command -v "$manager" >/dev/null || echo "manager $manager"
done
if [ -e /run/reboot-required ] || [ -e /run/reboot-needed ]; then echo 'reboot required'; fi
systemctl --quiet is-active kubelet k3s k3s-agent rke2-server rke2-agent k0sworker
# Any other status means that systemd gave no answer, and a reboot would then go ahead without a drain.
case $? in 0) echo 'kubelet running' ;; 3 | 4) ;; *) exit 1 ;; esac
