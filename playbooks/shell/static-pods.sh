#!/bin/sh
# Functions for the static pods of a kubeadm control plane. They go by the node's processes, so they need neither a
# working API server nor a client of the container runtime.
manifests=/etc/kubernetes/manifests

fail() {
  printf '%s\n' "$@"
  exit 1
}

has_pod() { [ -f "$manifests/$1.yaml" ]; }

# flag_of POD FLAG
flag_of() {
  sed -nE "s/^ *- +[\"']?--$2=([^\"'[:space:]]*).*/\1/p" "$manifests/$1.yaml" | tail -n 1
}

# first_url POD FLAG: from a list of URLs to listen on, the first with TLS, as HOST:PORT.
first_url() {
  flag_of "$1" "$2" | tr , '\n' | sed -n 's|^https://||p' | sed 's/^0\.0\.0\.0:/127.0.0.1:/; s/^\[::\]:/[::1]:/' | head -n 1
}

etcd_database() { echo "$(flag_of etcd data-dir)/member/snap/db"; }

# processes_of POD: the ids of its processes. Other pods may run programs of the same name.
processes_of() {
  # shellcheck disable=SC2013
  for name in $(grep -lsx -- "$(printf %.15s "$1")" /proc/[0-9]*/comm); do
    if is_process_of "$1" "${name%/comm}" 2>/dev/null; then basename "${name%/comm}"; fi
  done
}

is_process_of() {
  case $1 in
    etcd) stat -Lc %d:%i "$2"/fd/* | grep -qxF "$(stat -Lc %d:%i "$(etcd_database)")" && return ;;
    kube-apiserver) has_flag "$@" tls-cert-file && return ;;
    *) has_flag "$@" kubeconfig && return ;;
  esac
  return 1
}

has_flag() {
  [ "$(readlink "$2/ns/net")" = "$(readlink /proc/self/ns/net)" ] && grep -qxzF -- "--$3=$(flag_of "$1" "$3")" "$2/cmdline"
}

# within SECONDS COMMAND...: repeats the command until it succeeds.
within() {
  deadline=$(($(date +%s) + $1))
  shift
  until "$@"; do
    [ "$(date +%s)" -lt "$deadline" ] || return 1
    sleep 0.3
  done
}

# end_pod POD SECONDS: ends its process as the kubelet would, and the kubelet starts a new one. Moving the manifest away
# does that too, but leaves the node without the pod if the power fails meanwhile.
end_pod() {
  for old in $(processes_of "$1"); do
    kill "$old" 2>/dev/null || continue
    within "$2" has_ended "$1" "$old" || kill -KILL "$old" 2>/dev/null || true
    within 10 has_ended "$1" "$old" || return
  done
}

has_ended() { ! processes_of "$1" | grep -qx "$2"; }
