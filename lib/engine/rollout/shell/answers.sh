#!/bin/sh
# Passes when one of the URLs in "$@" is healthy. A server that allows no anonymous requests can only show that it is up.
if ! command -v curl >/dev/null; then
  # All that can be seen then is whether something listens on the port.
  port=${1#*://}
  port=${port%%/*}
  case $port in *:*[0-9]) port=${port##*:} ;; *) case $1 in https:*) port=443 ;; *) port=80 ;; esac ;; esac
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$port") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6 && exit
  echo "Nothing listens on port $port."
  exit 1
fi
for url in "$@"; do
  status=$(curl -q --silent --globoff --insecure --noproxy '*' --max-time 3 --output /dev/null --write-out '%{http_code}' "$url")
  case $status in 200 | 401 | 403) exit 0 ;; esac
done
echo "The last HTTP status was $status."
exit 1
