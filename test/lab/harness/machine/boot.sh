#!/bin/bash
# Boots a machine. Runs in a mount namespace of its own, so every mount ends with the machine's processes.
# Usage: boot.sh NAME FOLDER IMAGE NETWORK_NAMESPACE CGROUP2_MOUNT
set -euo pipefail
umask 022
name=$1 folder=$2 image=$3 network=$4 cgroup2=$5

# "volatile" skips every sync. The price is that it refuses a work folder that was used before.
rm -rf "$folder/work"
mkdir -p "$folder"/{upper,work,root}
mount -t overlay overlay "$folder/root" \
  -o "lowerdir=$folder/identity:$image,upperdir=$folder/upper,workdir=$folder/work,volatile,index=off,metacopy=off"

# Hide the v1 hierarchies of a hybrid host, so that machines are the same on both kinds.
[ "$cgroup2" = /sys/fs/cgroup ] || mount --bind "$cgroup2" /sys/fs/cgroup

# What systemd-nspawn keeps under /run would outlast a power cut.
mkdir -p /run/systemd/nspawn
mount -t tmpfs tmpfs /run/systemd/nspawn

# A writable /proc/sys/net lets a node set ip_nonlocal_bind. The node itself decides whether /tmp is on its disk.
exec env -i PATH="$PATH" \
  SYSTEMD_NSPAWN_API_VFS_WRITABLE=network SYSTEMD_NSPAWN_TMPFS_TMP=0 SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 \
  systemd-nspawn --boot --machine="$name" --directory="$folder/root" --network-namespace-path="$network" \
  --register=no --keep-unit --settings=no --console=passive --resolv-conf=off --timezone=off --link-journal=no \
  --capability=CAP_NET_ADMIN
