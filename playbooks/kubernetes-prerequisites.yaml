# Prepares a node for kubeadm's preflight checks and for most network plugins.
#
#   provision apply --playbook kubernetes-prerequisites.yaml
#
# It installs neither a container runtime nor Kubernetes. `--skip-tags swap` leaves swap on.
version: 1
name: kubernetes-prerequisites

defaults:
  kernel_modules: [overlay, br_netfilter]
  kernel_settings:
    net.ipv4.ip_forward: 1
    net.bridge.bridge-nf-call-iptables: 1
    net.bridge.bridge-nf-call-ip6tables: 1
  node_packages: [socat, "{{ 'conntrack' if facts.os.family == 'debian' else 'conntrack-tools' }}"]

plays:
  - name: Kubernetes prerequisites
    hosts: control-plane,worker
    tasks:
      - package: { name: "{{ node_packages }}" }
        tags: packages

      - kernel-module: { name: "{{ kernel_modules }}" }
        tags: kernel

      - sysctl: { name: "{{ item.key }}", value: "{{ item.value }}" }
        loop: "{{ kernel_settings | dict2items }}"
        tags: kernel

      - name: Keep swap off after a reboot
        line: { path: /etc/fstab, regexp: '^\s*[^#\s]\S*\s+\S+\s+swap\s', state: absent }
        tags: swap

      # systemd also turns on swap that is not in fstab: zram, swap units, and partitions that it finds by their type.
      - link: { path: /etc/systemd/system/swap.target, src: /dev/null }
        tags: swap

      - name: Turn swap off
        command: swapoff --all
        when: facts.swap_mb > 0
        tags: swap
