# What dev.yaml, staging.yaml and prod.yaml share. It has no addresses, so it is not applied by itself.
# `provision inventory prod.yaml` prints an environment merged, with the file and line of each value.
cluster:
  podCIDRs: [10.32.0.0/18]
  serviceCIDRs: [10.96.0.0/12]

ssh:
  user: ops
  jump: ops@bastion.example.test

# Each environment gives these nodes their addresses, and may add more nodes or take some away.
nodes:
  - { name: lb-1, roles: [balancer] }
  - { name: lb-2, roles: [balancer] }
  - { name: cp-1, roles: [control-plane] }
  - { name: w-1, roles: [worker], labels: { ingress: public } }

groups:
  edge: { hosts: worker&ingress=public, vars: { max_pods: 60 } }

vars: { max_pods: 110 }

proxy:
  http: http://proxy.example.test:3128
  https: http://proxy.example.test:3128
  username: svc-k8s
  password: { env: PROXY_PASSWORD }
  noProxy: [.example.test]

# A relative path starts at the folder of this file, whichever file includes it.
caCertificates:
  - ../certs/example-root.pem

loadBalancer:
  frontends:
    http: { to: edge, targetPort: 30080 }
    https: { to: edge, targetPort: 30443 }
