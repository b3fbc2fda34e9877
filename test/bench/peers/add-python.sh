#!/bin/bash
# Makes a copy of the images in which nodes have Python, as Ansible needs.
# Usage: add-python.sh IMAGES OUT
set -euo pipefail
images=$1 out=$2
export DEBIAN_FRONTEND=noninteractive

rm -rf "$out.new"
mkdir "$out.new"
ln -s "$images/gateway" "$out.new/gateway"
for image in base kubernetes; do
  cp -a "$images/$image" "$out.new/$image"
  cp -a "$images/python" "$out.new/$image/debs"
  unshare --net --pid --fork --mount-proc --root="$out.new/$image" \
    sh -c 'apt-get -qq --yes -o Dpkg::Options::=--force-unsafe-io install /debs/*.deb'
  rm -r "$out.new/$image/debs"
  # Ansible takes a new folder for fresh package lists, even an empty one.
  touch --date=2000-01-01 "$out.new/$image/var/lib/apt/lists"
done
mv "$out.new" "$out"
