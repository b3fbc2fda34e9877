#!/bin/sh
# Functions that renew the certificates of a kubeadm control plane. They follow static-pods.sh.
# shellcheck disable=SC2154
folder=/etc/kubernetes
# These read some of their certificates only when they start. etcd reads its own for each new connection.
restarted_pods='kube-apiserver kube-controller-manager kube-scheduler'

pki() { dirname "$(flag_of kube-apiserver tls-cert-file)"; }

# The files that kubeadm must renew. An external etcd has a CA of its own, elsewhere.
certificate_files() {
  pki=$(pki)
  names='apiserver apiserver-kubelet-client front-proxy-client'
  ! has_pod etcd || names="$names apiserver-etcd-client etcd/server etcd/peer etcd/healthcheck-client"
  for name in $names; do [ ! -f "$pki/$name.crt" ] || echo "$pki/$name.crt"; done
  for name in admin super-admin controller-manager scheduler; do
    ! grep -qs '^ *client-certificate-data:' "$folder/$name.conf" || echo "$folder/$name.conf"
  done
}

# x509 FILE FLAG...
x509() {
  case $1 in
    *.conf) sed -nE "s/^ *client-certificate-data: *[\"']?([A-Za-z0-9+\/=]*).*/\1/p" "$1" | head -n 1 | base64 -d ;;
    *) cat "$1" ;;
  esac | { shift && openssl x509 -noout "$@" 2>/dev/null; }
}

# address_of POD DEFAULT_PORT
address_of() {
  host=$(flag_of "$1" bind-address) port=$(flag_of "$1" secure-port)
  case $host in '' | 0.0.0.0) host=127.0.0.1 ;; ::) host='[::1]' ;; *:*) host=[$host] ;; esac
  echo "$host:${port:-$2}"
}

# serves ADDRESS [FILE]: that certificate, or any.
serves() {
  shown=$(timeout 3 openssl s_client -connect "$1" </dev/null 2>/dev/null | x509 - -fingerprint -sha256) &&
    { [ $# -eq 1 ] || [ "$shown" = "$(x509 "$2" -fingerprint -sha256)" ]; }
}

answers() { curl -q --silent --fail --globoff --insecure --noproxy '*' --max-time 3 --output /dev/null "$@"; }

is_healthy() {
  case $1 in
    etcd) serves "$(first_url etcd listen-client-urls)" && serves "$(first_url etcd listen-peer-urls)" ;;
    kube-apiserver)
      url=https://$(address_of "$1" 6443)/readyz client=$(pki)/apiserver-kubelet-client
      answers "$url" || answers --cert "$client.crt" --key "$client.key" "$url"
      ;;
    kube-controller-manager) answers "https://$(address_of "$1" 10257)/healthz" ;;
    kube-scheduler) answers "https://$(address_of "$1" 10259)/healthz" ;;
  esac
}

# is_up_to_date POD: it is healthy, and uses the certificates that are in the files.
is_up_to_date() {
  case $1 in
    etcd)
      serves "$(first_url etcd listen-client-urls)" "$(flag_of etcd cert-file)" &&
        serves "$(first_url etcd listen-peer-urls)" "$(flag_of etcd peer-cert-file)"
      ;;
    kube-apiserver) is_healthy "$1" && serves "$(address_of "$1" 6443)" "$(flag_of "$1" tls-cert-file)" ;;
    *) is_healthy "$1" && ! is_stale "$1" ;;
  esac
}

# is_stale POD: it has been running since before its kubeconfig file was written.
is_stale() {
  for process in $(processes_of "$1"); do
    ticks=$(cut -d ' ' -f 22 "/proc/$process/stat" 2>/dev/null) || continue
    started=$(($(sed -n 's/^btime //p' /proc/stat) + ticks / 100))
    # Both parts of that sum are rounded down.
    [ "$(stat -Lc %Y "$(flag_of "$1" kubeconfig)")" -le $((started + 2)) ] || return 0
  done
  return 1
}

all_pods() {
  for pod in etcd $restarted_pods; do ! has_pod "$pod" || echo "$pod"; done
}

check_control_plane() {
  has_pod kube-apiserver || fail "This is no kubeadm control plane: it has no $manifests/kube-apiserver.yaml." \
    'k3s, RKE2 and k0s renew their certificates when they restart.'
  for program in kubeadm openssl curl; do
    command -v "$program" >/dev/null || fail "The node has no $program in $PATH." 'Install it, or link it there.'
  done
  # Without a key, kubeadm skips those certificates and still succeeds.
  for ca in ca front-proxy-ca $(! has_pod etcd || echo etcd/ca); do
    [ -f "$(pki)/$ca.key" ] || fail "$(pki)/$ca.key is missing, so kubeadm cannot sign." \
      'With an external CA, have it sign the requests of "kubeadm certs generate-csr".'
    x509 "$(pki)/$ca.crt" -checkend 0 >/dev/null || fail "$(pki)/$ca.crt has expired or is damaged." \
      'No renewal replaces a CA. See "Manual Rotation of CA Certificates" in the manual of Kubernetes.'
  done
  for pod in $(all_pods); do
    process=$(processes_of "$pod" | head -n 1)
    if [ -z "$process" ]; then
      ! is_healthy "$pod" || fail "$pod answers, but no process has the flags of $manifests/$pod.yaml." \
        'Make the kubelet run that manifest: a copy of it in the same folder may be in its way.'
    elif grep -qs kubepods "/proc/$process/cgroup" && ! grep -qsx kubelet /proc/[0-9]*/comm; then
      fail "The kubelet is not running, so nothing would start $pod again." 'See "systemctl status kubelet".'
    fi
  done
}

# lasts DAYS: so long do all certificates, and no program waits for a restart.
lasts() {
  for file in $(certificate_files); do x509 "$file" -checkend $(($1 * 86400)) >/dev/null || return; done
  ! is_stale kube-controller-manager && ! is_stale kube-scheduler
}

# renew_certificates STOP_SECONDS START_SECONDS [KUBEADM_FLAG...]
renew_certificates() {
  stop_seconds=$1 start_seconds=$2
  shift 2
  # Where the certificates have expired, nothing can be healthy until enough control planes have new ones.
  was_healthy=$(for pod in $(all_pods); do ! is_healthy "$pod" || printf ' %s ' "$pod"; done)
  # The other two cannot start without the API server.
  case $was_healthy in *kube-apiserver*) ;; *) was_healthy= ;; esac
  back_up
  said=$(kubeadm certs renew all --cert-dir "$(pki)" "$@" 2>&1) || fail "$said"
  for file in $(certificate_files); do
    [ "$(x509 "$file" -fingerprint -sha256)" != "$(x509 "$backup$file" -fingerprint -sha256)" ] ||
      fail "$said" "kubeadm has not renewed $file."
  done
  sync -f "$folder"
  for pod in $(all_pods); do
    # A restart of etcd would cost an election, and its peers would have to connect again with expired certificates.
    if [ "$pod" = etcd ] && { is_up_to_date etcd || ! is_healthy etcd; }; then continue; fi
    ended="$ended $pod"
    end_pod "$pod" "$stop_seconds" || fail "The process of $pod does not end."
    case $was_healthy in *" $pod "*) await_pod "$pod" "$start_seconds" ;; esac
  done
  trap - EXIT
  rm -rf "$backup"
}

await_pod() {
  within "$2" is_up_to_date "$1" ||
    fail "$1 is not healthy with its new certificates after $2 s." "See its log in /var/log/pods, and \"journalctl -u kubelet\"."
}

back_up() {
  backup=$(mktemp -d "$folder/before-renewal.XXXXXX") ended=
  trap 'rm -rf "$backup"' EXIT
  for file in $(certificate_files); do
    cp -pL --parents "$file" "$backup"
    case $file in *.crt) cp -pL --parents "${file%.crt}.key" "$backup" ;; esac
  done
  sync -f "$backup"
  trap put_back EXIT
  trap 'exit 1' TERM INT HUP
}

put_back() {
  trap '' TERM INT HUP
  for copy in $(cd "$backup" && find . -type f); do
    cp -p "$backup/$copy" "/$copy" || fail "The old files could not be put back. They are in $backup."
  done
  sync -f "$folder"
  rm -rf "$backup"
  echo 'The node has its old certificates again.'
  for pod in $ended; do end_pod "$pod" "$stop_seconds" || true; done
}

# confirm_certificates SECONDS: prints the day on which the first of them expires.
confirm_certificates() {
  for pod in $(all_pods); do await_pod "$pod" "$1"; done
  for file in $(certificate_files); do date -u +%F -d "$(x509 "$file" -enddate | cut -d = -f 2)"; done | sort | head -n 1
}
