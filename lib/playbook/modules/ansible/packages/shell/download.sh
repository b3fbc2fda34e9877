#!/bin/sh
# Downloads the URL $1 to the file $2, which is replaced only by a whole one. With a $3, it checks no certificate.
url=$1 file=$2 insecure=$3
umask 022
mkdir -p "${file%/*}" || exit
rm -f "$file.part"
if command -v curl >/dev/null; then
  curl --fail --silent --show-error --location --connect-timeout 30 ${insecure:+--insecure} --output "$file.part" --url "$url"
elif command -v wget >/dev/null; then
  wget --no-verbose --tries 1 --timeout 30 ${insecure:+--no-check-certificate} --output-document "$file.part" -- "$url"
elif [ -x /usr/lib/apt/apt-helper ]; then
  # For "file:", apt would only point at the original.
  case $url in file:*) url=copy:${url#file:} ;; esac
  /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root ${insecure:+-oAcquire::https::Verify-Peer=false} \
    ${insecure:+-oAcquire::https::Verify-Host=false} download-file "$url" "$file.part"
else
  echo 'The node has neither curl nor wget.'
  false
fi || { rm -f "$file.part" && exit 1; }
mv "$file.part" "$file"
