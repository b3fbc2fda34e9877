# Nodes that reach the internet only through a proxy that decrypts TLS.
cluster:
  name: lab
  # NO_PROXY is derived from these, so that traffic inside the cluster stays direct.
  endpoint: api.example.test
  nodeCIDRs: [192.0.2.0/24]
  podCIDRs: [10.32.0.0/18]
  serviceCIDRs: [10.96.0.0/12]

ssh:
  user: ops
  jump: ops@bastion.example.test

nodes:
  - { name: cp-1, address: 192.0.2.13, roles: [control-plane] }
  - { name: w-1, address: 192.0.2.16, roles: [worker] }
  # On this node, only the container runtime uses the proxy.
  - { name: w-2, address: 192.0.2.17, roles: [worker], proxy: { scope: runtime } }

proxy:
  http: http://proxy.example.test:3128
  https: http://proxy.example.test:3128
  username: svc-k8s
  password: { env: PROXY_PASSWORD } # or { file: PATH }, or { command: [pass, show, proxy] }
  noProxy: [.example.test]

# The proxy's CA certificate. This file is only an example, and its key was deleted. Replace it with yours.
caCertificates:
  - certs/example-root.pem
