#!/bin/bash
# Indexes OUT/debs, and makes OUT/layer, with which a node has it as an apt source whose lists are fetched, but old.
# Usage: make-repository.sh OUT ADDRESS NAME SOURCES_FILE
set -euo pipefail
umask 022
out=$1 address=$2 name=$3 sources=$1/layer$4
lists=$out/layer/var/lib/apt/lists

cd "$out/debs"
# apt saves the colon of an epoch as %3a, which a web server would decode.
for file in *%3a*.deb; do
  [ ! -e "$file" ] || mv "$file" "${file//%3a/-}"
done
dpkg-scanpackages --multiversion . >Packages
cat >Release <<END
Date: $(date --utc --rfc-email)
SHA256:
 $(sha256sum Packages | cut -d ' ' -f 1) $(stat --format=%s Packages) Packages
END

mkdir -p "$lists" "${sources%/*}"
echo "deb [trusted=yes] http://$address/$name ./" >"$sources"
for file in Packages Release; do cp "$file" "$lists/${address}_${name}_._$file"; done
touch --date=2000-01-01 "$lists" "$lists"/*
