#!/bin/sh
# Follows readiness.sh. Passes when this node holds, or could take, each of the VIPs in "$@".
# shellcheck disable=SC2154
settled_survey
for vip in "$@"; do
  printf '%s\n' "$found" | grep -F " $vip " | grep -qE "^(ready $vip |unknown $vip [^ ]+ held )" || exit
done
