#!/bin/sh
# Follows raw-socket.sh. send.sh "ID udp ADDRESS PORT LABEL"... "ID raw PROTOCOL ADDRESS OPTIONS SOURCE HEX SIZE"...
# Sends one packet for each. Prints "ID sent", or "ID" and why it could not try.
set -f

send() {
  if [ "$2" = raw ]; then
    shift 2
    raw_socket 10 send "$@"
  fi
  command -v bash >/dev/null || { echo 'it has no bash' && return 1; }
  # A packet that this node's own firewall refuses is lost like any other.
  # shellcheck disable=SC2016
  bash --norc -c 'echo "$2" >"/dev/udp/$0/$1"' "$3" "$4" "$5" || true
}

for packet in "$@"; do
  # shellcheck disable=SC2086
  if said=$(send $packet 2>&1); then said=sent; fi
  printf '%s %s\n' "${packet%% *}" "$(printf '%s\n' "$said" | tail -n 1)"
done
