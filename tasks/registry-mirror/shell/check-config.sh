#!/bin/sh
# Follows effective-config.sh. Fails unless containerd, given the coming version of its file, looks in the folder in $1.
# shellcheck disable=SC2154
[ -n "$version" ] || exit 0
# Beside the live file, since imports may be relative to it.
effective=$(effective_config "$(staged "$config")") || exit
printf '%s\n' "$effective" | tr -d "\"' " | grep -A 2 -E '^\[plugins\.io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)\.registry\]$' |
  grep -qxF "config_path=$1" && exit
echo "containerd would still not have config_path = \"$1\"."
exit 1
