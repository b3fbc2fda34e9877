# What `provision apply` runs. A task whose section the inventory leaves out does nothing.
version: 1

plays:
  - name: Proxy and corporate trust
    hosts: all
    tasks: [proxy, ca-cert, registry-mirror]

  # On all nodes, so that one that lost the balancer role is cleaned.
  - name: Load balancers
    hosts: all
    tasks: [haproxy, router, keepalived]

# How restarts and reloads roll. A node in several groups obeys all of them.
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
    healthUrls: [https://127.0.0.1:6443/readyz, http://127.0.0.1:10248/healthz]

  - name: etcd members
    hosts: etcd
    width: 1
    keep: quorum
    healthUrls: [http://127.0.0.1:2381/health]
    servingUnits: [etcd]

  # --batch replaces a width that is a share.
  - name: workers and other nodes
    hosts: worker,all&!control-plane&!etcd&!balancer
    canary: 1
    width: 25%
    skipUnreachable: true
    healthUrls: [http://127.0.0.1:10248/healthz]
