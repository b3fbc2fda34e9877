#!/bin/sh
# Fails when the bundle in $1 lacks the certificate of one of the other files. A file that is not there is passed over.
# Equal base64 is equal DER, and so an equal fingerprint; the node needs no openssl for this.
bundle=$1
shift
for file in "$@"; do
  [ ! -f "$file" ] || set -- "$@" "$file"
  shift
done
[ $# -gt 0 ] || exit 0
exec awk -v bundle="$bundle" '
  /^-----BEGIN/ { body = ""; next }
  !/^-----END/ { body = body $0; next }
  FILENAME != bundle { wanted[body] = FILENAME; next }
  { delete wanted[body] }
  END { for (body in wanted) { print bundle " lacks " wanted[body]; exit 1 } }' "$@" "$bundle"
