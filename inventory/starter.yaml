# An inventory for provision. Only "nodes" is required, and a section that is left out is not managed.
# `provision validate` checks this file, `provision plan` shows what would change, and `provision apply` changes the nodes.

# SSH settings for all nodes. Keys come from the agent and ~/.ssh. Anything not set here comes from ~/.ssh/config.
ssh:
  user: ops # root, or a user with sudo
  # identityFile: ~/.ssh/id_ed25519
  # jump: ops@bastion.example.test
# Put your own machines here. A balancer sends 6443 to the control planes, and 80 and 443 to the workers.
nodes:
  - { name: lb-1, address: 192.0.2.11, roles: [balancer] }
  - { name: lb-2, address: 192.0.2.12, roles: [balancer] }
  - { name: cp-1, address: 192.0.2.13, roles: [control-plane] }
  - { name: w-1, address: 192.0.2.16, roles: [worker] }

# Virtual IPs are unused addresses that move to another balancer when one fails. Maintenance stops only business ones.
# vrrpIps:
#   - { ip: 192.0.2.250, purpose: business }
#   - { ip: 192.0.2.251, purpose: technical }

# NO_PROXY is derived from these, so that traffic inside the cluster stays direct.
# cluster:
#   name: prod
#   endpoint: 192.0.2.251
#   nodeCIDRs: [192.0.2.0/24]
#   podCIDRs: [10.32.0.0/18]
#   serviceCIDRs: [10.96.0.0/12]

# The HTTP proxy for services, container runtimes, login shells and package managers.
# proxy:
#   http: http://proxy.example.test:3128
#   https: http://proxy.example.test:3128
#   username: svc-k8s
#   password: { env: PROXY_PASSWORD }
#   noProxy: [.example.test]

# CA certificates that the nodes should trust, such as the CA of a proxy that decrypts TLS.
# caCertificates:
#   - certs/example-root.pem
