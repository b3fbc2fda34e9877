#!/bin/sh
# For each "HOST PORT" pair in "$@", prints "closed", "open" or the fingerprint of the certificate shown there.
if ! command -v openssl >/dev/null; then
  echo no-openssl
  exit 0
fi
while [ $# -gt 1 ]; do
  case $1 in *:*) address=[$1]:$2 ;; *) address=$1:$2 ;; esac
  shown=$(timeout 4 openssl s_client -connect "$address" </dev/null 2>/dev/null)
  case $shown in
    *'BEGIN CERTIFICATE'*) printf '%s\n' "$shown" | openssl x509 -noout -fingerprint -sha256 ;;
    *CONNECTED*) echo open ;;
    *) echo closed ;;
  esac
  shift 2
done
