# One load balancer in front of a small cluster: 6443 goes to the control plane, 80 and 443 go to the workers.
# This file has no proxy, caCertificates or vrrpIps section, so provision does not manage those.
ssh:
  user: ops # root, or a user with sudo; keys come from the agent and ~/.ssh

nodes:
  - { name: lb-1, address: 192.0.2.11, roles: [balancer] }
  - { name: cp-1, address: 192.0.2.13, roles: [control-plane] }
  - { name: w-1, address: 192.0.2.16, roles: [worker] }
