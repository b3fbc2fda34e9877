#!/bin/bash
# Runs the command of one of kubeadm's manifests, with its variables. A container node can run no kubelet to do that.
# Usage: static-pod.sh MANIFEST
set -euo pipefail

# Debian's etcd is one release behind the one that kubeadm writes flags for.
mapfile -t command < <(sed -n '/^  - command:/,/^    [a-z]/s/^    - //p' "$1" |
  grep -vE '^--(feature-gates=InitialCorruptCheck|watch-progress-notify-interval)')
mapfile -t variables < <(sed -n '/^    env:/,/^    [a-z]/{/^    - name: /{N;s/^    - name: \(.*\)\n *value: /\1=/p}}' "$1")
exec env -i PATH="$PATH" "${variables[@]}" "${command[@]}"
