#!/bin/sh
# Defines `look`, which prints lines of four fields between tabs: a kind, the place's number, a path or a port, and a
# certificate in base64. $1 is the node's address. A node without such files starts no process.
address=$1
seen=' '

# Only a whole certificate leaves the node, since the same file may hold a key.
first_certificate() {
  awk '
    { gsub(/[ \t\r]/, "") }
    /-----BEGINCERTIFICATE-----$/ { is_open = 1; text = ""; next }
    /^-----ENDCERTIFICATE-----/ && is_open { print text; exit }
    /[^A-Za-z0-9+\/=]/ { is_open = 0 }
    { text = text $0 }'
}

# setting KEY FILE: the first value of that key in a kubeconfig file, which is YAML or JSON.
setting() {
  sed -nE "/^[[:space:]]*#/d; s/^(.*[^a-z-])?$1[\"']?[[:space:]]*:[[:space:]]*[\"']?([^\"',}[:space:]]+).*/\2/p" "$2" | head -n 1
}

is_new() {
  real=$(readlink -f -- "$1")
  case $seen in *" $real "*) return 1 ;; esac
  seen="$seen$real "
}

# A balancer on the same node may have the port on another address, so the node's own comes first.
served_on() {
  case $address in *:*) own=[$address] ;; *) own=$address ;; esac
  for host in "$own" 127.0.0.1; do
    shown=$(timeout 3 openssl s_client -connect "$host:$1" </dev/null 2>/dev/null | first_certificate)
    [ -z "$shown" ] || break
  done
  echo "$shown"
}

# is_stale PROGRAM FILE: that program has been running since before the file was written.
is_stale() {
  # shellcheck disable=SC2013
  for name in $(grep -lsx -- "$(printf %.15s "$1")" /proc/[0-9]*/comm); do
    process=${name%/comm}
    grep -qsxzF -- "--kubeconfig=$2" "$process/cmdline" || continue
    # A pod may run another cluster's.
    [ "$(readlink "$process/ns/net")" = "$(readlink /proc/self/ns/net)" ] || continue
    ticks=$(cut -d ' ' -f 22 "$process/stat" 2>/dev/null) || continue
    started=$(($(sed -n 's/^btime //p' /proc/stat) + ticks / 100))
    # Both parts of that sum are rounded down.
    [ "$(stat -Lc %Y -- "$2")" -le $((started + 2)) ] || return 0
  done
  return 1
}

# Fails for a file that was listed already, and for a kubeconfig file that logs in without a certificate.
print_file() {
  is_new "$file" || return
  case $file in
    *.conf | *.yaml)
      data=$(setting client-certificate-data "$file")
      if [ -z "$data" ]; then
        named=$(setting client-certificate "$file")
        case $named in '') return 1 ;; /*) file=$named ;; *) file=${file%/*}/$named ;; esac
        is_new "$file" || return
      fi
      ;;
    *) data= ;;
  esac
  if [ -n "$data" ]; then printf %s "$data" | base64 -d; else cat -- "$file"; fi 2>/dev/null |
    printf 'file\t%s\t%s\t%s\n' "$place" "$file" "$(first_certificate)"
}

# look PLACE PATTERN PORT MANIFEST UNLESS READER IS_ONLY_SERVED
look() {
  place=$1 port=$3
  for file in $2; do
    if [ ! -f "$file" ] || [ -e "$5" ]; then continue; fi
    [ -n "$7" ] || print_file || continue
    if [ -n "$6" ] && is_stale "$6" "$file"; then printf 'stale\t%s\t\t\n' "$place"; fi
    [ -n "$port" ] || continue
    [ ! -f "$4" ] || port=$(sed -nE "s/^[ -]*[\"']?--secure-port=([0-9]+).*/\1/p" "$4" | tail -n 1)
    if command -v openssl >/dev/null; then
      # Side by side, so that servers which hang cost one wait.
      printf 'served\t%s\t%s\t%s\n' "$place" "${port:-$3}" "$(served_on "${port:-$3}")" &
    else
      printf 'no-openssl\t%s\t\t\n' "$place"
    fi
  done
}
