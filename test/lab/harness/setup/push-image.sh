#!/bin/bash
# Runs on the gateway: pushes lab/NAME:1, an image of one file, to the registry. By default that is lab/tiny:1.
# Usage: push-image.sh [NAME FILE COMMAND_AS_JSON]
set -euo pipefail
repository=http://127.0.0.1:5000/v2/lab/${1:-tiny} content=${2:-./hello} command=${3:-null}
cd "$(mktemp -d)"

digest() {
  echo "sha256:$(sha256sum "$1" | cut -d ' ' -f 1)"
}

# Uploads a file and prints its descriptor.
upload() {
  local file=$1 type=$2 location
  location=$(curl -fsS -X POST -o /dev/null -w '%header{location}' "$repository/blobs/uploads/")
  curl -fsS -X PUT -H 'Content-Type: application/octet-stream' --data-binary "@$file" "$location&digest=$(digest "$file")"
  printf '{"mediaType":"%s","digest":"%s","size":%d}' "$type" "$(digest "$file")" "$(stat --format=%s "$file")"
}

until curl -fs -o /dev/null http://127.0.0.1:5000/v2/; do sleep 0.05; done

echo 'Hello from the lab' >hello
tar --create --mtime=@0 --file layer.tar --directory "${content%/*}" "${content##*/}"
gzip --keep --no-name layer.tar
printf '{"architecture":"%s","os":"linux","config":{"Cmd":%s},"rootfs":{"type":"layers","diff_ids":["%s"]}}' \
  "$(dpkg --print-architecture)" "$command" "$(digest layer.tar)" >config.json

config=$(upload config.json application/vnd.oci.image.config.v1+json)
layer=$(upload layer.tar.gz application/vnd.oci.image.layer.v1.tar+gzip)
type=application/vnd.oci.image.manifest.v1+json
curl -fsS -X PUT -H "Content-Type: $type" "$repository/manifests/1" \
  --data-binary "{\"schemaVersion\":2,\"mediaType\":\"$type\",\"config\":$config,\"layers\":[$layer]}"
