#!/bin/sh
# Prints what the checks of one machine go by, a "KEY VALUE" line each. What cannot be read has no value.
say() {
  echo "$1 $(head -n 1 "$2" 2>/dev/null)"
}

any_exists() {
  for path in "$@"; do [ ! -e "$path" ] || return 0; done
  return 1
}

echo "hostname $(uname -n)"
say machine-id /etc/machine-id
say product-uuid /sys/class/dmi/id/product_uuid
say forwards-4 /proc/sys/net/ipv4/ip_forward
say forwards-6 /proc/sys/net/ipv6/conf/default/forwarding
echo "cpus $(nproc)"
awk '/^Mem(Total|Available):/ { print substr($1, 1, length($1) - 1), $2 }' /proc/meminfo

if any_exists /var/lib/rancher/k3s/agent /var/lib/rancher/rke2/agent /var/lib/k0s/pki /var/lib/k0s/kubelet.conf; then
  # These three tell their kubelet to bear swap.
  printf '%s\n' 'member yes' 'bears-swap yes'
elif any_exists /etc/kubernetes/kubelet.conf /etc/kubernetes/manifests/*.yaml /var/lib/etcd/member; then
  echo 'member yes'
fi
for lock in /run/provision-preflight-*/lock; do
  [ ! -f "$lock" ] || flock -ns 0 <"$lock" || echo 'other-run yes'
done
! command -v kubeadm >/dev/null || echo "kubeadm $(kubeadm version -o short 2>/dev/null)"

if grep -Eqsri '^[^#]*fail-?swap-?on"?[:=] *"?false' /var/lib/kubelet/config.yaml /var/lib/kubelet/kubeadm-flags.env \
  /etc/kubernetes/kubelet-config.yaml /etc/kubernetes/kubelet.conf.d /etc/default/kubelet /etc/sysconfig/kubelet; then
  echo 'bears-swap yes'
fi
# A kernel without swap has no such file.
[ ! -e /proc/swaps ] || awk 'NR > 1 { print "swap", $1 }' /proc/swaps
if [ -f /etc/fstab ] && ! readlink /etc/systemd/system/*.swap /etc/systemd/system/swap.target | grep -qx /dev/null; then
  awk '$1 !~ /^#/ && $3 == "swap" && $4 !~ /(^|,)noauto(,|$)/ { print "swap-at-boot", $1 }' /etc/fstab
fi

if [ -f /sys/fs/cgroup/cgroup.controllers ]; then
  echo "cgroup-2 $(cat /sys/fs/cgroup/cgroup.controllers)"
elif [ -d /sys/fs/cgroup/systemd ]; then
  echo "cgroup-1 $(awk '!/^#/ && $4 != 0 { printf "%s ", $1 }' /proc/cgroups)"
fi

! command -v ip >/dev/null || ip -o link show | sed 's/^/link /'
