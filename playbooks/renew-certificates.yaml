# Renews the certificates of a kubeadm cluster, on one control plane at a time.
#
#   provision apply --playbook renew-certificates.yaml
#   provision apply --playbook renew-certificates.yaml --var within_days=60
#
# Each control plane is taken out of load balancing, renewed with kubeadm, and has its static pods restarted. It must be
# healthy and serve the new certificates before the next one starts. Otherwise it gets its old ones back.
version: 1
name: renew-certificates

defaults:
  # If this is a number, only the control planes with a certificate that expires within so many days are renewed.
  within_days: any
  # For "kubeadm certs renew all", such as: --config /etc/kubernetes/kubeadm-config.yaml
  kubeadm_flags: ""
  # If false, the balancers keep sending requests to a control plane while it restarts.
  drain: true
  # How many seconds the balancers wait for a node's open connections to end. Those of a watch never do.
  drain_timeout: 10
  # How many seconds a program gets to end, and to be healthy again.
  stop_timeout: 30
  start_timeout: 360

  # kubectl must see each Node before its turn, and as Ready afterwards. Expired certificates may keep it out.
  use_kubectl: true
  # These are as in rolling-reboot.yaml.
  kubectl_on: localhost
  kubectl: kubectl
  kubernetes_name: "{{ node.name }}"
  may_be_absent: "{{ 'worker' not in node.roles and not facts.runs_kubelet }}"

vars:
  functions: [shell/static-pods.sh, shell/kubeadm-certificates.sh]

rollout:
  - name: renewed control planes
    hosts: control-plane
    width: 1
    delegateTo: "{{ kubectl_on }}"
    source: shell/kubernetes-node.sh
    environment:
      kubectl: "{{ kubectl }}"
      node: "{{ kubernetes_name }}"
      may_be_absent: "{{ may_be_absent | bool | ternary('true', 'false') }}"
    before: "{% if use_kubectl | bool %}check_node{% endif %}"
    after: "{% if use_kubectl | bool %}await_node 300{% endif %}"

plays:
  - name: Renew the certificates
    hosts: control-plane
    tasks:
      - assert:
          that:
            - within_days | string is match('([0-9]{1,5}|any)$')
            - stop_timeout | string is match('[0-9]{1,4}$')
            - start_timeout | string is match('[0-9]{1,4}$')
          fail_msg: Set that variable to a whole number.

      - name: Check the control plane
        command: { cmd: check_control_plane, source: "{{ functions }}" }
        changed_when: false
        check_mode: false

      - name: kubeadm certs renew all, and restart the static pods
        command:
          cmd: renew_certificates {{ stop_timeout }} {{ start_timeout }} {{ kubeadm_flags }}
          unless: "{{ 'false' if within_days == 'any' else 'lasts ' ~ within_days | int }}"
          source: "{{ functions }}"
          disruptive: true
          drain: "{{ drain | bool }}"
          drain_timeout: "{{ drain_timeout }}"
          timeout: "{{ 4 * (start_timeout | int) + 8 * (stop_timeout | int) + 120 }}"

      # This also covers the pods that could not be healthy in their own turn, since the cluster was down.
      - name: Confirm what is served
        command:
          cmd: confirm_certificates {{ start_timeout }}
          source: "{{ functions }}"
          timeout: "{{ 4 * (start_timeout | int) + 60 }}"
        changed_when: false
        register: confirmed

      - name: Certificates
        debug:
          msg: valid until {{ confirmed.stdout }}. A copy of admin.conf, such as ~/.kube/config, keeps its own date.
