#!/bin/bash
# Boots a virtual machine. Runs in the controller's namespace, where its tap device joins the bridge.
# Usage: boot.sh NAME FOLDER MAC KERNEL KERNEL_ARGUMENTS
set -euo pipefail
name=$1 folder=$2 mac=$3 kernel=$4 arguments=$5

# qemu takes the first that works.
accelerators=(-accel tcg)
! grep -qwE 'vmx|svm' /proc/cpuinfo || accelerators=(-accel kvm -accel tcg)

# The kernel has NVMe and ext4 built in, so it needs no initrd.
# With these options nothing reaches the disk for minutes unless a program flushes it.
root='root=/dev/nvme0n1 rootwait rootfstype=ext4 rw rootflags=commit=600,noauto_da_alloc sysctl.vm.dirty_writeback_centisecs=0'

# qemu keeps the overlay's index in its own memory until the guest flushes, so a kill loses what a disk's cache would.
exec qemu-system-x86_64 "${accelerators[@]}" -machine q35 -smp 2 -m 2G -nodefaults -display none -serial stdio \
  -kernel "$kernel" -append "$root console=ttyS0 quiet mitigations=off cryptomgr.notests $arguments" \
  -drive "id=disk,if=none,file=$folder/disk.qcow2,format=qcow2,cache=writeback" -device nvme,drive=disk,serial=lab \
  -drive "if=virtio,file=$folder/files.tar,format=raw" \
  -netdev "tap,id=lab,ifname=$name,script=no,downscript=no" -device "virtio-net-pci,netdev=lab,mac=$mac,romfile=" \
  -device virtio-rng-pci
