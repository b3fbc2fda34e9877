#!/bin/sh
# Functions that take a snapshot of etcd. They follow static-pods.sh. ETCDCTL is the operator's own command.
# shellcheck disable=SC2154
export ETCDCTL_API=3
# What stays free on the disk, which may be etcd's own.
spare_kb=262144

# An image's programs are static, so they run from its folder, without a client of the container runtime.
program() {
  for process in $(! has_pod etcd || processes_of etcd); do
    beside=/proc/$process/root$(dirname "$(readlink "/proc/$process/exe")")/$1
    if "$beside" version >/dev/null 2>&1; then echo "$beside" && return; fi
  done
  command -v "$1"
}

run_etcdctl() {
  if [ -n "$etcdctl" ]; then
    eval "$etcdctl" '"$@"'
  else
    ca=$(flag_of etcd trusted-ca-file)
    "$(program etcdctl)" --endpoints "https://$(first_url etcd listen-client-urls)" --cacert "$ca" \
      --cert "${ca%/*}/healthcheck-client.crt" --key "${ca%/*}/healthcheck-client.key" "$@"
  fi
}

# check_member NEEDS_QUORUM [ETCDCTL]: a member that is cut off from the others would give an old snapshot without a word.
check_member() {
  etcdctl=${2:-}
  if [ -z "$etcdctl" ]; then
    has_pod etcd || fail "It has no $manifests/etcd.yaml. For another etcd, set the variable etcdctl; k3s, RKE2 and k0s take snapshots themselves."
    [ -n "$(processes_of etcd)" ] || fail 'Its etcd is not running.'
    program etcdctl >/dev/null || fail 'Neither the image of etcd nor the node has an etcdctl that runs. Install it.'
  fi
  said=$(run_etcdctl get health --consistency=s 2>&1) || fail "etcd does not answer: $(last_line "$said")"
  [ "$1" = false ] || said=$(run_etcdctl get health 2>&1) ||
    fail 'Its etcd has no quorum, so its data may be old. To take that anyway, pass --var needs_quorum=false.'
}

last_line() { printf '%s\n' "$1" | tail -n 1; }

# save_snapshot FOLDER SECONDS [ETCDCTL]: prints, as JSON, the id of a process whose standard input is the snapshot. That
# file has no name, so no backup of the node sees it, and it is gone when the process ends: after SECONDS at the latest.
save_snapshot() {
  etcdctl=${3:-}
  size=$(run_etcdctl endpoint status --write-out fields | sed -n 's/^"D[bB]Size" : //p' | head -n 1)
  work=$(mktemp -d "$1/provision-snapshot.XXXXXX" 2>&1) || fail "$work" 'Set node_folder to a folder of the node.'
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' TERM INT HUP PIPE
  needed_kb=$((${size:-0} / 1024 + spare_kb))
  [ "$(df -Pk "$work" | awk 'NR == 2 { print $4 }')" -ge "$needed_kb" ] ||
    fail "The snapshot needs $((needed_kb / 1024)) MB free in $1." 'Free some space, or set node_folder to another folder.'
  # etcdctl writes to NAME.part first. Through this link, not even a power cut leaves a piece behind.
  exec 5>"$work/unnamed"
  rm "$work/unnamed"
  ln -s /proc/self/fd/5 "$work/snapshot.part"
  said=$(run_etcdctl snapshot save "$work/snapshot" 2>&1) || fail "$said"
  exec 6<"$work/snapshot" 5>&-
  rm -rf "$work"
  verify_snapshot /proc/self/fd/6
  setsid sleep "$2" <&6 >/dev/null 2>&1 3>&- 6<&- &
  printf '{"holder": %s, "bytes": %s, "status": %s}\n' $! "$(stat -Lc %s /proc/self/fd/6)" "$status"
}

# Sets $status. etcd ends a snapshot with its SHA-256, without which it would refuse to restore it.
verify_snapshot() {
  [ "$(head -c -32 "$1" | sha256sum | cut -d ' ' -f 1)" = "$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \n')" ] ||
    fail 'The snapshot does not match its own checksum.' "Check the node's disk, or take it from another node with --hosts."
  # Before etcd 3.5 there was no etcdutl, and since 3.6 etcdctl cannot do this.
  if reader=$(program etcdutl); then
    said=$("$reader" snapshot status "$1" --write-out json 2>&1) || fail "$said" 'The database in the snapshot is damaged.'
  elif ! said=$(run_etcdctl snapshot status "$1" --write-out json 2>&1); then
    case $said in *'unknown '* | *Usage* | *USAGE*) ;; *) fail "$said" 'The database in the snapshot is damaged.' ;; esac
  fi
  status=$(printf '%s\n' "$said" | grep '^{"hash"' || echo '{}')
}

# drop_snapshot HOLDER: its id may be another process's by now.
drop_snapshot() {
  case $(readlink "/proc/$1/fd/0") in */provision-snapshot.*) kill "$1" ;; esac
}
