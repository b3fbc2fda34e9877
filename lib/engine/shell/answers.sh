#!/bin/sh
# Passes when one of the URLs in "$@" is healthy. A server that allows no anonymous requests can only show that it is up.
for url in "$@"; do
  status=$(curl -q --silent --globoff --insecure --noproxy '*' --max-time 3 --output /dev/null --write-out '%{http_code}' "$url")
  case $status in 200 | 401 | 403) exit 0 ;; esac
done
echo "The last HTTP status was $status."
exit 1
