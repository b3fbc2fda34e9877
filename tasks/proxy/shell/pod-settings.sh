#!/bin/sh
# Prints what may hold a copy of the proxy variables, each after a NUL and a line with its place: the static pods'
# manifests, and the DaemonSets and Jobs of kube-system where this node can ask the API.
for file in /etc/kubernetes/manifests/* /var/lib/rancher/*/agent/pod-manifests/*; do
  [ ! -f "$file" ] || { printf '\0%s\n' "$file" && cat "$file"; }
done

# ask KUBECONFIG KUBECTL...: fails if the node has not both. A raw request leaves no cache behind.
ask() {
  [ -f "$1" ] && command -v "$2" >/dev/null || return
  config=$1
  shift
  for list in apps/v1/namespaces/kube-system/daemonsets batch/v1/namespaces/kube-system/jobs; do
    printf '\0%s\n' "${list##*/}"
    "$@" --kubeconfig "$config" --request-timeout=5s get --raw "/apis/$list" 2>/dev/null || break
  done
  return 0
}

ask /etc/rancher/rke2/rke2.yaml /var/lib/rancher/rke2/bin/kubectl ||
  ask /etc/rancher/k3s/k3s.yaml k3s kubectl ||
  ask /var/lib/k0s/pki/admin.conf k0s kubectl ||
  ask /etc/kubernetes/admin.conf kubectl || true
