#!/bin/sh
# Fails unless the bundle holds the certificate exactly when its file is installed. $3 is the certificate's base64.
bundle=$1
installed=$2
body=$3

holds() {
  tr -d '\r\n' <"$1" | grep -qF -- "-----$body-----"
}

if [ -e "$installed" ]; then
  holds "$bundle" && exit 0
  echo "$installed is installed, but the rebuilt $bundle lacks it."
  exit 1
fi
holds "$bundle" || exit 0
# What someone else has installed under another name is theirs to remove.
find "${installed%/*}" /usr/share/ca-certificates /usr/share/pki -type f ! -path "$bundle" 2>/dev/null | {
  while IFS= read -r source; do
    holds "$source" && echo "The certificate is still trusted through $source." && exit 0
  done
  echo "$installed is gone, but the rebuilt $bundle still holds it."
  exit 1
}
