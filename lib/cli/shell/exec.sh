#!/bin/sh
# Runs the script $2 for at most $1 seconds. Prints its output, its errors and its status, with a NUL byte between them.
# It writes nothing, so that it also works on a full disk. Each stream is cut off at 8 MB.
limit=8388608
export HOME=/root
umask 022

run() {
  timeout -k 5 "$1" sh -c "$2" 3>&- 4>&-
  echo "$?" >&4
}

{
  status=$({
    errors=$({ run "$@" | head -c "$limit" >&3; } 2>&1 | head -c "$limit")
    printf '\0%s' "$errors" >&3
  } 4>&1)
} 3>&1
printf '\0%s' "$status"
