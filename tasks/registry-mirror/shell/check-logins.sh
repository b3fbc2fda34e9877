#!/bin/sh
# Follows effective-config.sh. Fails unless containerd, given the coming version of the file in $1, has a login for each
# of the hosts that follow. That file is the daemon's own, or an import whose settings replace those.
# shellcheck disable=SC2154
effective=$(effective_config "$(staged "$1")") || exit
shift
for host in "$@"; do
  printf '%s\n' "$effective" | tr -d "\"' " |
    grep -qxF -e "[plugins.io.containerd.grpc.v1.cri.registry.configs.$host.auth]" \
      -e "[plugins.io.containerd.cri.v1.images.registry.configs.$host.auth]" && continue
  echo "containerd would have no login for $host."
  exit 1
done
