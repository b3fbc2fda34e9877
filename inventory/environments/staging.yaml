# The base as it is, with one more domain that is reached without the proxy.
include: [base.yaml]

cluster: { name: staging, endpoint: 203.0.113.251, nodeCIDRs: [203.0.113.0/24] }

nodes:
  - { name: lb-1, address: 203.0.113.11 }
  - { name: lb-2, address: 203.0.113.12 }
  - { name: cp-1, address: 203.0.113.13 }
  - { name: w-1, address: 203.0.113.16 }

vrrpIps: [203.0.113.251]

proxy:
  noProxy: !append [.staging.test] # without !append, this list would replace the base's
