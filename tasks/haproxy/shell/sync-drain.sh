#!/bin/sh
# Sets the weight of the node in $2, in every backend, to what the list in $1 says, and reads it back.
node=$2
if grep -qxF -- "$node" "$1"; then weight=0; else weight=1; fi
servers=$(admin 'show stat -1 4 -1')
[ -n "$servers" ] || exit 1
for backend in $(printf '%s\n' "$servers" | awk -F, -v node="$node" '$2 "" == node { print $1 }'); do
  admin "set weight $backend/$node $weight" >/dev/null
  case $(admin "get weight $backend/$node") in
    "$weight "*) ;;
    *) exit 1 ;;
  esac
done
