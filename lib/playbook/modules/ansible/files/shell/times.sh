#!/bin/sh
# compare|change PATH ACCESS MODIFICATION one|all: an empty time is left as it is. A change follows keep-paths.sh.
path=$(readlink -m -- "$2") depth=0
[ "$5" = one ] || depth=1000
each() {
  find "$path" -maxdepth "$depth" ! -type l "$@"
}
differs() {
  [ -n "$1" ] && { [ "$1" = now ] || each -printf "%$2@\n" | grep -qv "^$(date -d "$1" +%s)\.0*\$"; }
}
if [ "$1" = compare ]; then
  if [ ! -e "$path" ] || differs "$3" A || differs "$4" T; then echo differs; fi
  exit 0
fi
each -print0 | keep_times || exit
[ -z "$3" ] || each -exec touch -chad "$3" -- {} + || exit
[ -z "$4" ] || each -exec touch -chmd "$4" -- {} +
