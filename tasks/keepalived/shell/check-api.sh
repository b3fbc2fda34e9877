#!/bin/sh
# Passes while the API server at the URL in $1 is ready, or answers but allows no anonymous requests.
case $(curl -q --silent --globoff --insecure --noproxy '*' --max-time 0.9 --output /dev/null --write-out '%{http_code}' "$1") in
  200 | 401 | 403) ;;
  *) exit 1 ;;
esac
