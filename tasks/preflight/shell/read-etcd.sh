#!/bin/sh
# Asks this node's member of etcd, with the client certificate that the node has. Prints a "KEY VALUE" line for each answer.
ca=
port=2379

# has CA CERTIFICATE KEY
has() {
  [ -f "$1" ] && [ -f "$2" ] && [ -f "$3" ] && ca=$1 certificate=$2 key=$3
}

ask() {
  path=$1
  shift
  curl -q --silent --show-error --noproxy '*' --max-time 10 --cacert "$ca" --cert "$certificate" --key "$key" "$@" \
    "https://127.0.0.1:$port$path" 2>&1
}

pki=/etc/kubernetes/pki/etcd
has $pki/ca.crt $pki/healthcheck-client.crt $pki/healthcheck-client.key
pki=/var/lib/k0s/pki
has $pki/etcd/ca.crt $pki/apiserver-etcd-client.crt $pki/apiserver-etcd-client.key
for folder in /var/lib/rancher/*/server; do
  # k3s makes these certificates for SQLite too.
  [ -d "$folder/db/etcd/member" ] || continue
  has "$folder/tls/etcd/server-ca.crt" "$folder/tls/etcd/client.crt" "$folder/tls/etcd/client.key" || continue
  # Later releases keep 2379 for gRPC alone.
  ! ask /version >/dev/null || ask /version | grep -q etcdserver || port=2382
done

[ -n "$ca" ] || exit 0
echo 'found yes'
command -v curl >/dev/null || exit 0
health=$(ask /health)
status=$?
printf 'status %s\nhealth %s\n' "$status" "$(printf %s "$health" | tr '\n' ' ')"
[ "$status" -eq 0 ] || exit 0
printf 'members %s\n' "$(ask /v3/cluster/member/list --data '{}' | tr '\n' ' ')"
ask /metrics | grep -E '^etcd_(mvcc_db_total_size_in|server_quota_backend)_bytes ' || true
