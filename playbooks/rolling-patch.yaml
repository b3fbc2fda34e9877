# Upgrades the packages of the nodes in waves: control planes one at a time, then workers, then balancers, standby first.
#
#   provision plan --playbook rolling-patch.yaml
#   provision apply --playbook rolling-patch.yaml --var packages=openssl,libssl3
#
# In one visit, a Kubernetes node is drained, upgraded, rebooted if its package manager asks for that, and uncordoned
# once it is Ready. A node that has nothing to upgrade and needs no reboot is left alone.
version: 1
name: rolling-patch

defaults:
  # All that are installed, or some names. A node that lacks one of those does not get it.
  packages: "*"
  # These keep their versions, and so do the packages that a node holds.
  exclude: []
  # Kubernetes has an upgrade procedure of its own, so its packages stay as they are unless this is true.
  upgrade_kubernetes: false
  # If false, a reboot that is due is left for rolling-reboot.yaml.
  reboot: true

  # These are as in rolling-reboot.yaml.
  kubectl_on: localhost
  kubectl: kubectl
  kubernetes_name: "{{ node.name }}"
  may_be_absent: "{{ 'worker' not in node.roles and not facts.runs_kubelet }}"
  drain_flags: --ignore-daemonsets --delete-emptydir-data --timeout=540s
  drain_timeout: 60

vars:
  is_kubernetes_node: "{{ 'worker' in node.roles or 'control-plane' in node.roles or facts.runs_kubelet }}"
  kubernetes_packages: [kubeadm, kubelet, kubectl, kubernetes*, cri-tools, cri-o, rke2-*, k3s*]

rollout:
  # The shipped groups still set the widths.
  - name: drained nodes
    hosts: all
    width: 100%
    skipUnreachable: true
    delegateTo: "{{ kubectl_on }}"
    source: shell/kubernetes-node.sh
    environment:
      kubectl: "{{ kubectl }}"
      node: "{{ kubernetes_name }}"
      may_be_absent: "{{ may_be_absent | bool | ternary('true', 'false') }}"
    before: "{% if is_kubernetes_node %}drain_node {{ drain_flags }}{% endif %}"
    after: "{% if is_kubernetes_node %}restore_node 540{% endif %}"

plays:
  - name: Rolling patch
    hosts: all
    tasks:
      - name: Upgrade the packages
        package:
          name: "{{ packages }}"
          state: latest
          only_upgrade: true
          exclude: "{{ (exclude.split(',') if exclude is string else exclude) + ([] if upgrade_kubernetes | bool else kubernetes_packages) }}"

      - when: reboot | bool
        reboot:
          only_if_required: true
          hooks: false
          drain_timeout: "{{ drain_timeout }}"
