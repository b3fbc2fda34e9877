# Two balancers share two virtual addresses, in front of three control planes and the workers.
cluster:
  name: prod # nodes remember this name, and refuse an inventory with a different one
  endpoint: 192.0.2.251

ssh:
  user: ops
  identityFile: ~/.ssh/id_ed25519
  hostKeyPolicy: strict

nodes:
  - { name: lb-1, address: 192.0.2.11, roles: [balancer] }
  - { name: lb-2, address: 192.0.2.12, roles: [balancer] }
  - { name: cp-1, address: 192.0.2.13, roles: [control-plane] }
  - { name: cp-2, address: 192.0.2.14, roles: [control-plane] }
  - { name: cp-3, address: 192.0.2.15, roles: [control-plane] }
  - { name: w-1, address: 192.0.2.16, roles: [worker], labels: { ingress: public } }
  - { name: w-2, address: 192.0.2.17, roles: [worker], labels: { ingress: public } }
  # A retired node. The next apply takes it out of the backends, and removes what provision installed on it.
  - { name: w-3, address: 192.0.2.19, roles: [worker], state: absent }

vrrpIps:
  # `provision maintenance on` stops traffic to this business address.
  - { ip: 192.0.2.250, purpose: business }
  # Maintenance never stops a technical address. This one prefers lb-2, so that both balancers carry traffic.
  - { ip: 192.0.2.251, purpose: technical, hosts: [lb-2, lb-1] }

loadBalancer:
  # These keys override those of the default frontends api, http and https.
  frontends:
    api: { allow: [192.0.2.0/24, 198.51.100.0/24] }
    http: { to: ingress=public, targetPort: 30080 }
    https: { to: ingress=public, targetPort: 30443 }
  stats: true # on loopback, port 8404
