#!/bin/sh
# Passes when one of the URLs after $1 is healthy. $1 lists client certificates that the node may have.
certificates=$1
shift
if ! command -v curl >/dev/null; then
  # All that can be seen then is whether something listens on the port.
  port=${1#*://}
  port=${port%%/*}
  case $port in *:*[0-9]) port=${port##*:} ;; *) case $1 in https:*) port=443 ;; *) port=80 ;; esac ;; esac
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$port") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6 && exit
  echo "Nothing listens on port $port."
  exit 1
fi

status_of() {
  curl -q --silent --globoff --insecure --noproxy '*' --max-time 3 --output /dev/null --write-out '%{http_code}' "$@"
}

for url in "$@"; do
  status=$(status_of "$url")
  case $status in 200) exit 0 ;; 401 | 403) ;; *) continue ;; esac
  # That refusal comes before any look at the server's health. Without a certificate, it only shows that it is up.
  for certificate in $certificates; do
    [ -f "$certificate" ] || continue
    status=$(status_of --cert "$certificate" --key "${certificate%.crt}.key" "$url")
    case $status in 200 | 401) exit 0 ;; *) continue 2 ;; esac
  done
  exit 0
done
echo "The last HTTP status was $status."
exit 1
