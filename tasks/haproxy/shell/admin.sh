#!/bin/sh
# Precedes the scripts that talk to HAProxy. $1 is its admin socket.
socket=$1
shift

admin() {
  printf '%s\n' "$1" | socat -t "${2:-2}" -T "${2:-2}" - "UNIX-CONNECT:$socket" 2>/dev/null
}
