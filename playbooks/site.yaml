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
    healthUrls: [https://127.0.0.1:6443/readyz, http://127.0.0.1:10248/healthz]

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
