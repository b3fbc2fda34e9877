# Reboots the nodes in waves: control planes one at a time, then workers, then balancers, standby first.
#
#   provision apply --playbook rolling-reboot.yaml --hosts workers
#   provision apply --playbook rolling-reboot.yaml --var only_if_required=true
#
# Each Kubernetes node is taken out of load balancing, drained with kubectl, and rebooted.
# It must be Ready again before the next wave starts.
version: 1
name: rolling-reboot

defaults:
  # Where kubectl runs: localhost, or a node that matches a selector such as control-plane.
  kubectl_on: localhost
  # On a kubeadm control plane: kubectl --kubeconfig /etc/kubernetes/admin.conf
  kubectl: kubectl
  kubernetes_name: "{{ node.name }}"
  drain_flags: --ignore-daemonsets --delete-emptydir-data --timeout=540s
  # If true, reboot only the nodes whose package manager has requested a reboot.
  only_if_required: false

vars:
  is_kubernetes_node: "{{ 'worker' in node.roles or 'control-plane' in node.roles or facts.runs_kubelet }}"
  is_due: "{{ '[ -e /run/reboot-required ] || [ -e /run/reboot-needed ]' if only_if_required | bool else 'true' }}"

plays:
  - name: Rolling reboot
    hosts: all
    tasks:
      - when: is_kubernetes_node
        reboot:
          only_if: "{{ is_due }}"
          delegate_to: "{{ kubectl_on }}"
          before: "{{ kubectl }} drain {{ kubernetes_name | quote }} {{ drain_flags }}"
          after: |
            {{ kubectl }} wait --for=condition=Ready node/{{ kubernetes_name | quote }} --timeout=540s
            {{ kubectl }} uncordon {{ kubernetes_name | quote }}

      - when: not is_kubernetes_node
        reboot:
          only_if: "{{ is_due }}"
