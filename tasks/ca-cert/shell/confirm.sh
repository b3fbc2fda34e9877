#!/bin/sh
# Fails unless the bundle holds the certificate exactly when its file is installed. $3 is the certificate's base64.
bundle=$1
installed=$2
body=$3

holds() {
  tr -d '\r\n' <"$1" | grep -qF -- "-----$body-----"
}

# copy_in FIND-ARGUMENT...: prints the first file there that holds the certificate, as PEM or as DER.
copy_in() {
  find "$@" -type f ! -path "$bundle" 2>/dev/null | while IFS= read -r source; do
    if holds "$source" || [ "$(base64 -w 0 "$source")" = "$body" ]; then echo "$source" && break; fi
  done | grep .
}

folder=${installed%/*}
# p11-kit also reads what lies beside its folder of anchors, such as the files of `trust anchor` and FreeIPA.
sources=${folder%/anchors}
if [ -e "$installed" ]; then
  holds "$bundle" && exit 0
  echo "$installed is installed, but the rebuilt $bundle lacks it."
  if ban=$(copy_in "$sources" /usr/share/pki -path '*/bl[ao]cklist/*'); then
    echo "$ban blocks it. Delete that file, or take the certificate out of caCertificates."
  fi
  exit 1
fi
holds "$bundle" || exit 0
# What someone else has installed under another name is theirs to remove.
if copy=$(copy_in "$sources" /usr/share/ca-certificates /usr/share/pki); then
  echo "The certificate is still trusted through $copy."
else
  echo "$installed is gone, but the rebuilt $bundle still holds it."
  exit 1
fi
