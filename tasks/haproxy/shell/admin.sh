#!/bin/sh
# Precedes the scripts that talk to HAProxy. $1 is its admin socket.
socket=$1
shift

# admin COMMAND [SECONDS OF SILENCE]. Once a hung HAProxy's backlog is full, connecting blocks, which socat does not time.
admin() {
  silence=${2:-2}
  printf '%s\n' "$1" |
    timeout --foreground $((${silence%.*} * 2 + 1)) socat -t "$silence" -T "$silence" - "UNIX-CONNECT:$socket" 2>/dev/null
}
