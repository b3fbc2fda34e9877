#!/bin/sh
# Runs the function `work`, and prints its output, a NUL byte, its errors and a last line with its status.
# With FILE, that goes into the file. With "strict" too, a failure of the work is this script's.
file=$1
strictness=$2
limit=16777216

capture() {
  { errors=$({ { (work) 3>&-; printf '\n%s' "$?" >&2; } | { head -c "$limit"; cat >/dev/null; } >&3; } 2>&1); } 3>&1
  printf '\0%s' "$errors"
}

[ -n "$file" ] || { capture; exit; }
install -d -m 700 -- "${file%/*}" && capture >"$file" || exit
status=${errors##*[!0-9]}
if [ "$status" -eq 0 ] || [ -z "$strictness" ]; then exit 0; fi
[ "$strictness" = silent ] || tr -d '\0' <"$file" | sed '$d'
rm -f -- "$file"
exit "$status"
