#!/bin/sh
# Prints parts, each after a line "@@ KIND PATH": root's home, and the files that tell CRI-O and Podman of registries
# and CRI-O of logins, in the order in which they are read.
printf '@@ home %s\n' ~root
for file in /etc/containers/registries.conf /etc/containers/registries.conf.d/*.conf; do
  [ ! -f "$file" ] || { printf '\n@@ registries %s\n' "$file" && cat "$file"; }
done
for file in /etc/crio/crio.conf /etc/crio/crio.conf.d/*; do
  [ ! -f "$file" ] || { printf '\n@@ crio %s\n' "$file" && cat "$file"; }
done
