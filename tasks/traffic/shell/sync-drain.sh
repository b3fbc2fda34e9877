#!/bin/sh
# Follows drain-server.sh. Takes the node out of every backend or back in, as the list in $1 says. With "guarded" in $2
# it exits 3, and changes nothing, where the node is the last healthy server.
# shellcheck disable=SC2154
lock_drains || exit 1
if grep -qxF -- "$node" "$1"; then
  [ "$2" != guarded ] || refuse_last_server '' || exit 3
  switch_servers 1
else
  # Only a reload brings back a weight of the operator's own.
  ! grep -qE "^[[:space:]]*(default-server|server[[:space:]]+$node)([[:space:]].*)?[[:space:]]weight[[:space:]]" "$config" && switch_servers 0
fi
