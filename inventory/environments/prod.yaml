# More nodes, a business address, and a proxy password of its own.
include: [base.yaml]

cluster: { name: prod, endpoint: 192.0.2.251, nodeCIDRs: [192.0.2.0/24] }

ssh: { hostKeyPolicy: strict }

nodes:
  - { name: lb-1, address: 192.0.2.11 }
  - { name: lb-2, address: 192.0.2.12 }
  - { name: cp-1, address: 192.0.2.13 }
  - { name: cp-2, address: 192.0.2.14, roles: [control-plane] }
  - { name: cp-3, address: 192.0.2.15, roles: [control-plane] }
  - { name: w-1, address: 192.0.2.16, labels: { zone: a } }
  - { name: w-2, address: 192.0.2.17, roles: [worker], labels: { zone: b, ingress: public } }
  - { name: w-3, address: 192.0.2.18, roles: [worker], labels: { zone: b } }

vrrpIps: [{ ip: 192.0.2.250, purpose: business }, 192.0.2.251]

proxy:
  password: { command: [pass, show, prod/proxy] } # a secret is replaced whole

loadBalancer:
  frontends:
    api: { allow: [192.0.2.0/24] }
