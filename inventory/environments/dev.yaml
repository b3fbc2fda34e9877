# One balancer, reached directly, and a proxy that wants no login.
include: [base.yaml]

cluster: { name: dev, endpoint: 198.51.100.11, nodeCIDRs: [198.51.100.0/24] }

ssh:
  jump: !reset # as if the base did not set it
  hostKeyPolicy: accept-new

nodes:
  - { name: lb-1, address: 198.51.100.11 }
  - !reset lb-2
  - { name: cp-1, address: 198.51.100.13 }
  - { name: w-1, address: 198.51.100.16 }

proxy:
  username: !reset
  password: !reset
