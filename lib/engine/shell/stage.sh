#!/bin/sh
# Prepares the folder of a transaction, and defines what the rest of the request uses to fill and check it.
folder=$1
runs=${folder%/*}
kept_runs=20

# Reads the next file from the request's payload.
receive() {
  head -c "$2" >"$folder/$1" || exit 1
}

# head succeeds on a short read, so the payload ends in a line of its own.
confirm_payload() {
  read -r ending && [ "$ending" = end ] || exit 1
}

# fetch COMMAND PATH NAME DIGEST: takes a large file that lies on the node already.
fetch() {
  "$1" -- "$2" "$folder/$3" || exit 1
  [ "$(sha256sum <"$folder/$3")" = "$4  -" ] && return
  echo "A large file has changed since the plan was made." >&2
  exit 1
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

# A folder is called RUN.PHASE, and they sort by age. One without a log was staged but never committed.
set --
for old in "$runs"/*; do
  if [ ! -e "$old/log" ]; then
    [ ! -e "$old" ] || rm -rf "$old"
  elif [ "${old%.*}" != "${previous-}" ] && [ "${old%.*}" != "${folder%.*}" ]; then
    previous=${old%.*}
    set -- "$@" "$previous"
  fi
done
while [ $# -ge "$kept_runs" ]; do
  echo "${1##*/}" >"$runs.dropped" && rm -rf "$1".*
  shift
done
[ ! -e "$folder" ] && install -d -m 700 "${runs%/*}" "$runs" "$folder" "$folder/staged" || exit 1
