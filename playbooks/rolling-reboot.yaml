# Reboots the nodes in waves: control planes one at a time, then workers, then balancers, standby first.
#
#   provision apply --playbook rolling-reboot.yaml --hosts workers
#   provision apply --playbook rolling-reboot.yaml --var only_if_required=true
#
# Each Kubernetes node is taken out of load balancing, drained with kubectl, and rebooted.
# It must be Ready again before the next wave starts. A node that was cordoned before stays so.
version: 1
name: rolling-reboot

defaults:
  # Where kubectl runs: localhost, or a node that matches a selector such as control-plane.
  kubectl_on: localhost
  # On a kubeadm control plane: kubectl --kubeconfig /etc/kubernetes/admin.conf
  kubectl: kubectl
  kubernetes_name: "{{ node.name }}"
  # A control plane without a kubelet, such as a k0s controller, is no Node.
  may_be_absent: "{{ 'worker' not in node.roles and not facts.runs_kubelet }}"
  drain_flags: --ignore-daemonsets --delete-emptydir-data --timeout=540s
  # How many seconds the balancers wait for a node's open connections to end. Those of a watch never do.
  drain_timeout: 60
  # If true, reboot only the nodes whose package manager has requested a reboot.
  only_if_required: false

vars:
  is_kubernetes_node: "{{ 'worker' in node.roles or 'control-plane' in node.roles or facts.runs_kubelet }}"
  is_due: "true"
  hook_settings: |
    kubectl={{ kubectl | quote }} node={{ kubernetes_name | quote }} may_be_absent={{ may_be_absent | bool | ternary('true', 'false') }}

plays:
  - name: Rolling reboot
    hosts: all
    tasks:
      - when: is_kubernetes_node
        reboot:
          only_if: "{{ is_due }}"
          only_if_required: "{{ only_if_required | bool }}"
          drain_timeout: "{{ drain_timeout }}"
          delegate_to: "{{ kubectl_on }}"
          source: shell/kubernetes-node.sh
          before: "{{ hook_settings }}drain_node {{ drain_flags }}"
          after: "{{ hook_settings }}restore_node 540"

      - when: not is_kubernetes_node
        reboot:
          only_if: "{{ is_due }}"
          only_if_required: "{{ only_if_required | bool }}"
          drain_timeout: "{{ drain_timeout }}"
