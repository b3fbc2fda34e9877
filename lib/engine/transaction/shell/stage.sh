#!/bin/sh
# Prepares the folder of a transaction, and defines what the rest of the request uses to fill and check it.
folder=$1
runs=${folder%/*}

# Reads the next file from the request's payload.
receive() {
  head -c "$2" >"$folder/$1" || exit 1
}

# head succeeds on a short read, so the payload ends in a line of its own.
confirm_payload() {
  read -r ending && [ "$ending" = end ] && true >"$folder/received" || exit 1
}

# fetch COMMAND PATH NAME DIGEST: takes a large file that lies on the node already.
fetch() {
  "$1" -- "$2" "$folder/$3" || exit 1
  [ "$(sha256sum <"$folder/$3")" = "$4  -" ] && return
  echo "A large file has changed since the plan was made." >&2
  exit 1
}

# offer NAME PATH MODE OWNER GROUP: puts a received file where validations look for it, as it will be.
offer() {
  # The same transaction may be about to create the owner.
  install -D -m "$3" -o "$4" -g "$5" "$folder/$1" "$folder/staged$2" 2>/dev/null ||
    install -D -m "$3" "$folder/$1" "$folder/staged$2" || exit 1
}

# Prints the number of a failed validation, then its output.
validate() {
  output=$(STAGED=$folder/staged timeout -k 10 120 sh "$folder/validation.$1" 2>&1 </dev/null)
  verdict=$?
  drop_copies "$folder"
  [ "$verdict" -ne 0 ] || return 0
  printf 'invalid %s\n%s\n' "$1" "$output"
  exit 1
}

# Removes what validation.sh has put beside the live files.
drop_copies() {
  [ -s "$1/copies" ] || return 0
  while IFS= read -r copy; do
    case $copy in */.provision-staged) rm -rf -- "$copy" ;; esac
  done <"$1/copies"
  true >"$1/copies"
}

# A folder that has neither a log nor an outcome was staged but never committed.
for old in "$runs"/*; do
  if [ -d "$old" ] && [ ! -e "$old/log" ] && [ ! -e "$old/outcome" ] && [ ! -e "$old/new.state.begun" ]; then
    drop_copies "$old"
    rm -rf "$old"
  fi
done
[ ! -e "$folder" ] && install -d -m 700 "${runs%/*}" "$runs" "$folder" && true >"$folder/output" || exit 1
