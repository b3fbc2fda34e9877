#!/bin/sh
# Prints "running", "drained" and "held ADDRESS", each where it is true.
is_set() {
  [ -f "$1" ] && read -r value <"$1" && [ "$value" != 0 ]
}

[ ! -d /etc/keepalived ] || ! systemctl --quiet is-active keepalived || echo running
! is_set "$1" || echo drained
for file in "$2"*; do
  ! is_set "$file" || echo "held ${file#"$2"}"
done
