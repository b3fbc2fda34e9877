#!/bin/sh
# Rebuilds the trust store with the program in $1.
if ! command -v "$1" >/dev/null; then
  echo "$1 is missing: install the package ca-certificates."
  exit 1
fi
# Debian leaves the links of a removed certificate behind. --fresh would drop them, but all others too for a moment.
find /etc/ssl/certs/ -maxdepth 1 -xtype l -lname '*provision-ca-*' -delete 2>/dev/null
# Debian appends to the draft of a rebuild that was cut short, and would trust whatever that holds.
rm -f /etc/ssl/certs/ca-certificates.crt.new
# Flatcar rebuilds only a bundle that is older than this folder.
touch -c /etc/ssl/certs 2>/dev/null
"$1"
