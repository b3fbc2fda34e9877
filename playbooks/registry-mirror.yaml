# Points containerd at the inventory's `registryMirrors`. Then pulls `images` through them, on one node before the rest.
#
#   provision apply --playbook registry-mirror.yaml --var 'images=["registry.k8s.io/pause:3.10"]'
version: 1
name: registry-mirror

defaults:
  # Full image names, with the registry and a tag.
  images: []
  hosts_folder: /etc/containerd/certs.d

plays:
  # The proxy task adds the mirrors to NO_PROXY.
  - name: Registry mirrors
    hosts: all
    tasks: [proxy, registry-mirror]

  - name: Pull through the mirrors
    hosts: control-plane,worker
    serial: [1, 100%]
    tasks:
      - name: pull {{ item }}
        command:
          cmd: ctr --namespace k8s.io images pull --hosts-dir {{ hosts_folder | quote }} {{ item | quote }}
          unless: ctr --namespace k8s.io images list --quiet | grep -qxF {{ item | quote }}
          undo: ctr --namespace k8s.io images remove {{ item | quote }}
          timeout: 1800
        loop: "{{ images }}"
