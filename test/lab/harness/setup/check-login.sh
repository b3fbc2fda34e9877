#!/bin/bash
# Squid's basic authentication helper. Each request is a line "USER PASSWORD", both percent-encoded.
export LC_ALL=C

while read -r user password; do
  offered=$user:$password
  offered=${offered//\\/%5C}
  if printf '%b' "${offered//%/\\x}" | cmp -s - /etc/lab/proxy-login; then echo OK; else echo ERR; fi
done
