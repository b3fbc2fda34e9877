#!/bin/sh
# Tries the coming proxy settings and trust set against the URLs in "$@". It fails on a refused login, and on a URL
# that works with today's settings but not with the coming ones. It runs as a validation, so `staged` is defined.
environment_file=$1
probe_host=$2
shift 2
unset ALL_PROXY all_proxy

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
# A second copy is someone else's, and stays.
coming_bundle() {
  for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem \
    /var/lib/ca-certificates/ca-bundle.pem /dev/null; do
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
    /^-----END/ { if (!keeping) going[body] = 1; else if (body in going) delete going[body]; else printf "%s", text }'
  find "$STAGED" -name 'provision-ca-*' -exec cat {} +
  # p11-kit puts two copies into the bundle as one.
  find /etc/pki/ca-trust/source/anchors /etc/pki/trust/anchors -type f ! -name 'provision-ca-*' \
    -exec sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/p' {} + 2>/dev/null
}

coming=$(staged_for_root "$environment_file")
! removed "$environment_file" || coming=/dev/null
today=$environment_file
if [ ! -f "$today" ]; then
  today=$STAGED/today.env
  runtime_proxy >"$today"
fi
coming_bundle >"$STAGED/bundle.pem"
mkdir -p "$STAGED/no-certificates"

# ask_coming URL: sets "answer", and ends the trial on a 407, before more attempts can lock the account.
ask_coming() {
  answer=$(fetch "$coming" "$1" --cacert "$STAGED/bundle.pem" --capath "$STAGED/no-certificates")
  case $answer in
    *'407 '??? | *' 407')
      if grep -q @ "$coming"; then echo "The proxy refuses the login (407)."; else echo "The proxy demands a login (407)."; fi
      exit 1
      ;;
  esac
}

cause() {
  case $answer in
    curl:*) printf '%s\n' "$answer" | head -n 1 ;;
    *) echo "HTTP status ${answer##* }" ;;
  esac
}

is_silence() {
  case $1 in *'000 000') return 0 ;; esac
  return 1
}

# Each scheme may have a proxy and a login of its own. Any answer will do, since the host cannot exist.
for scheme in http https; do
  grep -qs "^${scheme}_proxy=" "$coming" || continue
  ask_coming "$scheme://$probe_host/"
  if is_silence "$answer" && grep -qs "^${scheme}_proxy=" "$today" &&
    ! is_silence "$(fetch "$today" "$scheme://$probe_host/")"; then
    echo "Today's proxy answers, but the new one does not: $(cause)"
    exit 1
  fi
done

# All at once, so that many URLs that time out stay within a validation's time.
jobs=
for url in "$@"; do
  (
    ask_coming "$url"
    if works "$answer" || ! works "$(fetch "$today" "$url")"; then exit 0; fi
    echo "$url works today, but would not: $(cause)"
    exit 1
  ) &
  jobs="$jobs $!"
done
result=0
for job in $jobs; do wait "$job" || result=1; done
exit "$result"
