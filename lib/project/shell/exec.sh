#!/bin/sh
# Runs the script $2 for at most $1 seconds. Prints its output, its errors and some counts, with a NUL byte between them:
# its status, and the bytes of each stream beyond the first 8 MB. It writes nothing, so that it also works on a full disk.
limit=8388608
export HOME=/root
umask 022

run() {
  timeout -k 5 "$1" sh -c "$2" 3>&- 4>&-
  echo "status $?" >&4
}

# The rest is read too, or the command would die of SIGPIPE.
keep_start() {
  head -c "$limit"
  echo "$1 $(wc -c)" >&4
}

{
  counts=$({
    errors=$({ run "$@" | keep_start stdout >&3; } 2>&1 | keep_start stderr)
    printf '\0%s' "$errors" >&3
  } 4>&1)
} 3>&1
printf '\0%s' "$counts"
