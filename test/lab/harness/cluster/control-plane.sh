#!/bin/bash
# Runs on a control plane that has the cluster's CAs: the phases of `kubeadm init` that need no kubelet.
set -euo pipefail

systemctl --quiet disable --now backend
for phase in 'certs all' 'kubeconfig all' 'control-plane all' 'etcd local'; do
  # shellcheck disable=SC2086
  kubeadm init phase $phase --config /etc/lab/kubeadm.yaml
done
# An API server would wait a minute for its watches to end. etcd gets all the time that it needs to pass on its lead.
mkdir -p /etc/systemd/system/static-pod@kube-apiserver.service.d
printf '[Service]\nTimeoutStopSec=2\n' >/etc/systemd/system/static-pod@kube-apiserver.service.d/stop.conf
systemctl --quiet enable --now static-pod@{etcd,kube-apiserver,kube-controller-manager,kube-scheduler}
