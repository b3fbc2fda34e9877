# Points containerd at the inventory's `registryMirrors`. Then pulls `images` through them, on one node before the rest.
#
#   provision apply --playbook registry-mirror.yaml --var 'images=["registry.k8s.io/pause:3.10"]'
version: 1
name: registry-mirror

defaults:
  # Full image names, with the registry and a tag.
  images: []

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
          # Through CRI, as the kubelet does. `ctr pull` would use neither containerd's mirrors nor its proxy.
          cmd: |
            image={{ item | quote }} socket=/run/containerd/containerd.sock
            if ! curl -q --version 2>/dev/null | grep -qw HTTP2; then
              command -v crictl >/dev/null || { echo 'Install curl with HTTP/2, or crictl, to ask containerd for a pull.'; exit 1; }
              exec crictl --image-endpoint "unix://$socket" pull "$image"
            fi
            bytes() { for byte; do printf "\\$(printf %o "$byte")"; done; }
            field() { bytes 10 $(($1 % 128 + 128)) $(($1 / 128)); }
            # A gRPC frame whose message holds an image, which holds its name.
            size=$(printf %s "$image" | wc -c)
            request() { bytes 0 0 0 $(((size + 6) / 256)) $(((size + 6) % 256)); field $((size + 3)); field "$size"; printf %s "$image"; }
            for api in v1 v1alpha2; do
              answer=$(request | curl -q -sS --noproxy '*' --http2-prior-knowledge --unix-socket $socket -D - -o /dev/null \
                -H 'content-type: application/grpc' -H 'te: trailers' --data-binary @- "http://localhost/runtime.$api.ImageService/PullImage")
              case $answer in *'grpc-status: 0'*) exit ;; *'unknown service'*) ;; *) break ;; esac
            done
            printf '%s\n' "$answer" | sed -n 's/^grpc-message: //p'
            exit 1
          unless: ctr --namespace k8s.io images list --quiet | grep -qxF {{ item | quote }}
          undo: ctr --namespace k8s.io images remove {{ item | quote }}
          timeout: 1800
        loop: "{{ images }}"
