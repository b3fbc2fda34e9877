#!/bin/bash
# Makes LAYER, which adds Python to IMAGE. Runs in a mount namespace of its own.
# Usage: add-python.sh LAYER IMAGE DEBS
set -euo pipefail
umask 022
layer=$1 image=$2 debs=$3

mkdir "$layer" "$layer".{work,root}
mount -t overlay overlay "$layer.root" -o "lowerdir=$image,upperdir=$layer,workdir=$layer.work,index=off,metacopy=off"
cp -r "$debs" "$layer.root/debs"
DEBIAN_FRONTEND=noninteractive unshare --net --pid --fork --mount-proc --root="$layer.root" \
  sh -c 'apt-get -qq --yes -o Dpkg::Options::=--force-unsafe-io install /debs/*.deb && rm -r /debs'
umount "$layer.root"
rm -r "$layer".{work,root}
