#!/bin/sh
# Asks the API root in $1, and logs in if it is challenged to. $2 is "direct" or "proxy". Follows $login, $client and
# $authorities, which may be empty, and the function runtime_proxy. Prints "EXIT STATUS CHALLENGE", and curl's error.
# shellcheck disable=SC2154
url=$1
if ! command -v curl >/dev/null; then
  echo no-curl
  exit 0
fi

# The way of the running runtime. Podman has none of its own, and takes its caller's.
assignments=$(runtime_proxy 2>/dev/null)
if [ -n "$assignments" ] || [ "$2" = direct ]; then
  unset http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY
  eval "$assignments"
  export http_proxy https_proxy no_proxy
fi
unset ALL_PROXY all_proxy

# In memory, and only for root.
folder=$(mktemp -d /run/provision-check.XXXXXX) && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT
trap exit HUP INT TERM PIPE
case $url in https:*) echo 'proto = "=https"' ;; *) echo 'proto = "=http,https"' ;; esac >options
if [ -n "$client" ]; then
  printf '%s\n' "$client" >client.pem
  echo 'cert = "./client.pem"' >>options
fi
if [ -n "$authorities" ]; then
  printf '%s\n' "$authorities" >ca.pem
  cat /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem >>ca.pem 2>/dev/null
  echo 'cacert = "./ca.pem"' >>options
fi

get() {
  status=$(curl -q --config options --silent --show-error --globoff --max-time 10 --output /dev/null \
    --dump-header headers --write-out '%{http_code}' "$@" 2>error)
  code=$?
}
parameter() {
  printf '%s\n' "$demand" | sed -n "s/.*[ ,]$1=\"\([^\"]*\)\".*/\1/p"
}

get --url "$url"
demand=$(grep -isE -m 1 '^www-authenticate: *(basic|bearer)' headers)
challenge=$(printf '%s\n' "$demand" | sed -nE 's/^[^:]*: *(\w+).*/\L\1/p')
if [ -n "$login" ] && [ -n "$challenge" ]; then
  printf 'header = "Authorization: Basic %s"\n' "$login" >>options
  case $challenge in
    basic) get --url "$url" ;;
    *) get --get --data-urlencode "service=$(parameter service)" --url "$(parameter realm)" ;;
  esac
fi
echo "$code ${status:-0} $challenge"
grep -m 1 '^curl:' error
exit 0
