# Joins nodes to a kubeadm cluster, with a token that is made once, on the first control plane.
#
#   provision apply --playbook join-nodes.yaml --hosts w-3
#
# The nodes need kubeadm, the kubelet and a container runtime. One that has joined already is left alone.
# `--var join_arguments=...` adds to the command line of `kubeadm join`. Its output stays on the node, in
# /var/log/kubeadm-join.log, since the step holds the token.
version: 1

defaults:
  token_lifetime: 15m
  join_arguments: ""

plays:
  - name: Join the cluster
    hosts: worker&!control-plane
    tasks:
      - stat: { path: /etc/kubernetes/kubelet.conf }
        register: kubelet_conf

      - name: Make a token
        command: kubeadm token create --print-join-command --ttl {{ token_lifetime | quote }}
        delegate_to: "{{ groups['control-plane'] | first }}"
        run_once: true
        when: ansible_play_hosts | map('extract', hostvars, ['kubelet_conf', 'stat', 'exists']) | reject | list
        register: invitation
        sensitive: true

      - name: Join
        command:
          cmd: "{{ invitation.stdout }} {{ join_arguments }} >/var/log/kubeadm-join.log 2>&1"
          timeout: 600
        when: not kubelet_conf.stat.exists
