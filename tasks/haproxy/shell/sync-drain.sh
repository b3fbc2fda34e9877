#!/bin/sh
# Takes the node in $2 out of every backend or back in, as the list in $1 says, and reads it back. A route's server is
# switched off, since at weight 0 it would keep the clients that hold its cookie.
node=$2
config=$3
if grep -qxF -- "$node" "$1"; then drained=1; else drained=0; fi
# Only a reload brings back a weight of the operator's own.
[ "$drained" = 1 ] || ! grep -qE "^[[:space:]]*(default-server|server[[:space:]]+$node)([[:space:]].*)?[[:space:]]weight[[:space:]]" "$config" || exit 1

commands() {
  servers | awk -v node="$node" -v drained="$drained" '
    FILENAME == ARGV[1] {
      if ($1 == "backend") backend = $2
      if ($1 == "server") configured[backend, $2]
      next
    }
    $3 "" == node && $4 != 1 - drained { print "set weight", $5 "/" $3, 1 - drained }
    $1 ~ /^(https?|tcp):/ && ($1, $3) in configured && ($2 == "off") != drained {
      name = $3
      sub(/:[0-9]+$/, "", name)
      if (name "" == node) print "set server", $5 "/" $3, "state", (drained ? "maint" : "ready")
    }' "$config" -
}

commands | admin_all >/dev/null
[ -z "$(commands)" ] && [ -n "$(admin 'show info')" ]
