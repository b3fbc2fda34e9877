# The default playbook of `provision apply`. If the inventory leaves out a task's section, that task does nothing.
# The exception is haproxy, which runs on every node that has the balancer role.
version: 1

plays:
  - name: Proxy and corporate trust
    hosts: all
    tasks: [proxy, ca-cert, registry-mirror]

  # This play runs on all nodes, so that it can clean up a node that no longer has the balancer role.
  - name: Load balancers
    hosts: all
    tasks: [haproxy, router, keepalived]

# Rollout groups set the waves for restarts and reloads. A node in several groups follows the rules of all of them.
rollout:
  - name: balancers
    hosts: balancer
    width: 1

  - name: control planes and etcd
    hosts: control-plane,etcd
    width: 1

  - name: control planes
    hosts: control-plane
    width: 1
    keep: quorum
    healthUrls:
      - url: https://127.0.0.1:6443/readyz
        # For an API server that allows no anonymous requests: kubeadm's, k3s's, RKE2's and k0s's.
        clientCertificates:
          - /etc/kubernetes/pki/apiserver-kubelet-client.crt
          - /etc/kubernetes/ssl/apiserver-kubelet-client.crt
          - /var/lib/rancher/k3s/server/tls/client-admin.crt
          - /var/lib/rancher/rke2/server/tls/client-admin.crt
          - /var/lib/k0s/pki/admin.crt
      # An API server may be ready through other members of etcd, while the one on its own node is dead.
      - url: http://127.0.0.1:2381/health
        requiredIfExists:
          - /etc/kubernetes/manifests/etcd.yaml
          - /var/lib/rancher/rke2/agent/pod-manifests/etcd.yaml
      - http://127.0.0.1:10248/healthz

  - name: etcd members
    hosts: etcd
    width: 1
    keep: quorum
    healthUrls: [http://127.0.0.1:2381/health]
    servingUnits: [etcd]

  # --batch overrides any width that is a percentage.
  - name: workers and other nodes
    hosts: worker,all&!control-plane&!etcd&!balancer
    canary: 1
    width: 25%
    skipUnreachable: true
    healthUrls: [http://127.0.0.1:10248/healthz]
