#!/bin/sh
# Fetches one URL with the proxy variables of the caller. Prints curl's exit status, the proxy's and the server's
# HTTP status and curl's error; for an untrusted certificate, also the chain that was shown.
url=$1
unset ALL_PROXY all_proxy
if ! command -v curl >/dev/null; then
  echo no-curl
  exit 0
fi
get() {
  curl -q --silent --globoff --max-time 10 --output /dev/null "$@" -- "$url" 2>&1
}
said=$(get --show-error --write-out '\n%{http_connect} %{http_code}')
status=$?
echo "$status ${said##*
}"
printf '%s\n' "$said" | grep -m 1 '^curl:'
# Only curl 7.88 and later print the chain; older ones at least name the issuer.
[ "$status" -ne 60 ] || get --insecure --verbose --write-out '%{certs}' | grep -E '^\* +issuer:|^-----|^[A-Za-z0-9+/=]+$'
exit 0
