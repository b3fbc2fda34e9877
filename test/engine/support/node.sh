#!/bin/sh
# Makes a node of the scratch folder $1, in a mount namespace of its own, and keeps that alive until its input ends.
set -eu
for place in var/lib run srv usr/local/sbin proc/uptime proc/sys/kernel/random/boot_id; do
  mount -n --bind "$1/$place" "/$place"
done
mount -n --bind "$2" /mnt
mount -n -o remount,bind,ro /
echo ready
exec cat
