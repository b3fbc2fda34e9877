#!/bin/sh
# Precedes the scripts that wait for connections to end: those that match the ss filter in $1, of the program in $2 or of any.
filter=$1
program=$2

# Prints "LOCAL PEER" for each.
established() {
  ss "-Htn${program:+p}" state established "$filter" | grep -F -- "${program:+\"$program\"}" | awk '{ print $3, $4 }'
}

# Prints those that were open when the wait began. Later ones do not count: health checks come and go.
remaining() {
  { printf '%s\n' "$old" && established; } | sort | uniq -d
}

# await_connections SECONDS: fails if any remain after that long.
await_connections() {
  deadline=$(($(date +%s) + $1))
  old=$(established)
  while [ -n "$(remaining)" ]; do
    [ "$(date +%s)" -le "$deadline" ] || return 1
    sleep 0.2
  done
}
