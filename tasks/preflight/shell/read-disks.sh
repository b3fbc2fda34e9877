#!/bin/sh
# Prints "USE BLOCK_SIZE BLOCKS FREE INODES FREE OPTIONS MOUNT_POINT" for the file system that holds, or will hold, the
# data of the kubelet, of the container runtime and of etcd.

# describe USE FOLDER...: takes the first folder that exists, or else the nearest parent of the last.
describe() {
  use=$1
  shift
  for folder in "$@"; do [ ! -d "$folder" ] || break; done
  until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
  # Of several mounts in one place, the last is the one in use.
  echo "$use $(stat -f -c '%S %b %a %c %d' "$folder") $(findmnt -nr -o OPTIONS,TARGET -T "$folder" | tail -n 1)"
}

configured=$(sed -n "s/^root *= *[\"']\(\/[^\"']*\).*/\1/p" /etc/containerd/config.toml 2>/dev/null | head -n 1)
describe kubelet /var/lib/k0s/kubelet /var/lib/kubelet
describe images /var/lib/rancher/*/agent/containerd /var/lib/k0s/containerd /var/lib/containers/storage/overlay-images \
  "${configured:-/var/lib/containerd}"
describe etcd /var/lib/rancher/*/server/db /var/lib/k0s/etcd /var/lib/etcd
