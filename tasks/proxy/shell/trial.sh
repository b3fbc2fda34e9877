#!/bin/sh
# Tries the coming proxy settings and trust set against the URLs in "$@". It fails on a refused login, and on a URL
# that works with today's settings but not with the coming ones. It runs as a validation, so `staged` is defined.
environment_file=$1
shift
command -v curl >/dev/null || exit 0

# fetch ENVIRONMENT-FILE URL CURL-OPTION...: prints curl's error, then the proxy's and the server's status.
fetch() (
  set -a
  # shellcheck disable=SC1090
  [ ! -f "$1" ] || . "$1"
  url=$2
  shift 2
  curl -q --silent --show-error --globoff --max-time 10 --output /dev/null --write-out '%{http_connect} %{http_code}' "$@" -- "$url" 2>&1
)

# A registry answers 401 and a repository's root 404. A proxy that blocks or cannot reach a site answers 403 or 5xx.
works() {
  case ${1##* } in 2?? | 3?? | 401 | 404 | 405) return 0 ;; esac
  return 1
}

# Today's bundle without the certificates that are about to go, and with those about to come.
coming_bundle() {
  for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /dev/null; do
    [ ! -e "$bundle" ] || break
  done
  {
    grep -F /provision-ca- "$STAGED/../removed" | xargs -r cat
    echo BUNDLE
    cat "$bundle"
  } | awk '
    /^BUNDLE$/ { keeping = 1 }
    /^-----BEGIN/ { text = ""; body = "" }
    { text = text $0 "\n" }
    !/^-----/ { body = body $0 }
    /^-----END/ { if (!keeping) going[body] = 1; else if (!(body in going)) printf "%s", text }'
  find "$STAGED" -name 'provision-ca-*' -exec cat {} +
}

coming=$(staged "$environment_file")
! removed "$environment_file" || coming=/dev/null
coming_bundle >"$STAGED/bundle.pem"
mkdir -p "$STAGED/no-certificates"

result=0
for url in "$@"; do
  answer=$(fetch "$coming" "$url" --cacert "$STAGED/bundle.pem" --capath "$STAGED/no-certificates")
  if works "$answer"; then continue; fi
  statuses=${answer##*
}
  case $statuses in
    *407*)
      echo "The proxy refuses the login (407)."
      exit 1
      ;;
  esac
  # A proxy answers for a name that cannot exist, and that is enough for the probe of the login.
  case $url in *.invalid/) [ "${statuses#* }" = 000 ] || continue ;; esac
  before=$(fetch "$environment_file" "$url")
  case $url in
    *.invalid/) [ "${before##* }" != 000 ] || continue ;;
    *) works "$before" || continue ;;
  esac
  case $answer in
    curl:*) cause=${answer%%
*} ;;
    *) cause="HTTP status ${statuses#* }" ;;
  esac
  case $url in
    *.invalid/) echo "Today's proxy answers, but the new one does not: $cause" ;;
    *) echo "$url works today, but would not: $cause" ;;
  esac
  result=1
done
exit "$result"
