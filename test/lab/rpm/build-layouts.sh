#!/bin/bash
# Builds the repository, and one layer above IMAGE for each system, in OUT.
# Usage: build-layouts.sh OUT IMAGE
set -euo pipefail
umask 022
out=$1 image=$2
here=$(dirname "$0")
export LC_ALL=C.UTF-8

# in_layer LAYER SCRIPT ARGUMENT...: runs the script offline, with the repository as /mnt. The layer gets what it writes.
in_layer() {
  local layer=$out/$1 script=$2 root=$out/root
  shift 2
  mkdir -p "$layer" "$root" "$out/work" "$out/repository"
  mount -t overlay overlay "$root" -o "lowerdir=$image,upperdir=$layer,workdir=$out/work,index=off,metacopy=off"
  mount --bind "$out/repository" "$root/mnt"
  unshare --net --uts --pid --fork --mount-proc --root="$root" bash -c "$(<"$here/$script")" "$script" "$@"
  umount --recursive "$root"
  rm -r "$root" "$out/work"
}

in_layer builder build-packages.sh
rm -r "$out/builder"
in_layer rhel lay-out.sh rhel
in_layer suse lay-out.sh suse
