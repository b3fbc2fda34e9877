#!/bin/sh
# Passes while the API server at the URL in $1 is ready. One that turns anonymous requests away is asked again with the
# first client certificate that the node has. Without one that works, it only has to answer.
status_of() {
  curl -q --silent --globoff --insecure --noproxy '*' --max-time 0.9 --output /dev/null --write-out '%{http_code}' "$@"
}

case $(status_of "$1") in 200) exit 0 ;; 401 | 403) ;; *) exit 1 ;; esac
for name in /etc/kubernetes/*/apiserver-kubelet-client.key /var/lib/rancher/*/server/tls/client-admin.key /var/lib/k0s/pki/admin.key; do
  [ -r "$name" ] || continue
  case $(status_of --cert "${name%.key}.crt" --key "$name" "$1") in 200 | 401) exit 0 ;; *) exit 1 ;; esac
done
