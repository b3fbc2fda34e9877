#!/bin/bash
# Turns a folder of packages into a flat apt repository.
# Usage: index-repository.sh FOLDER
set -euo pipefail
cd "$1"

# apt saves the colon of an epoch as %3a, which a web server would decode.
for file in *%3a*.deb; do
  [ ! -e "$file" ] || mv "$file" "${file//%3a/-}"
done

dpkg-scanpackages . >Packages
cat >Release <<END
Date: $(date --utc --rfc-email)
SHA256:
 $(sha256sum Packages | cut -d ' ' -f 1) $(stat --format=%s Packages) Packages
END
