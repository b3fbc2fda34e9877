#!/bin/sh
# Prepares the folder of a transaction, and defines what the rest of the request uses to fill and check it.
folder=$1
runs=${folder%/*}
kept_runs=30

# Reads the next file from the request's payload.
receive() {
  head -c "$2" >"$folder/$1" && [ "$(wc -c <"$folder/$1")" -eq "$2" ] || exit 1
}

# Puts a received file where validations look for it, with the mode that it will have.
offer() {
  install -D -m "$3" "$folder/$1" "$folder/staged$2" || exit 1
}

# Prints the number of a failed validation, then its output.
validate() {
  output=$(STAGED=$folder/staged timeout 120 sh "$folder/validation.$1" 2>&1 </dev/null) && return
  printf 'invalid %s\n%s\n' "$1" "$output"
  exit 1
}

mkdir -p "$runs" && chmod 700 "${runs%/*}" || exit 1
set -- "$runs"/*
for old in "$@"; do
  # Folders sort by age. One without a log was staged but never committed.
  if [ ! -e "$old/log" ] || [ $# -ge "$kept_runs" ]; then rm -rf "$old"; fi
  shift
done
mkdir "$folder" "$folder/staged" || exit 1
