#!/bin/sh
# One node's turn: `transaction.sh commit` or `transaction.sh undo`.
# commit.sh and undo.sh beside this file list the work, as calls of the functions below.
# The file "outcome" then holds the result, the key of what failed, and its output.
# shellcheck disable=SC1091,SC2317
cd "${0%/*}" || exit
exec >>log 2>&1 8>>/run/provision-transaction.lock
flock 8
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
# Units inherit the manager's proxy, but each program here must go by its own configuration.
unset LANGUAGE http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY
umask 022
state_folder=${PWD%/runs/*}
created_folders=$state_folder/folders
gate_seconds=120

# try KEY COMMAND...: remembers the first failure.
try() {
  key=$1
  shift
  echo "== $*"
  "$@" >output 2>&1 </dev/null 8>&-
  status=$?
  [ ! -s output ] || cat output
  if [ "$status" -ne 0 ]; then
    [ -e failure ] || { echo "$key" && tail -n 30 output; } >failure
    : >troubled
  fi
  return "$status"
}

# unchanged PATH DIGEST: the file is still what the plan saw.
unchanged() {
  if [ -e "$1" ]; then [ "$(sha256sum <"$1")" = "$2  -" ]; else [ "$2" = absent ]; fi
}

# back_up NUMBER PATH
back_up() {
  [ ! -e "$2" ] || cp -pL -- "$2" "old.$1"
}

# A power cut must not leave a changed file with an empty backup.
flush_journal() {
  for kept in old.*; do
    [ ! -e "$kept" ] || set -- "$@" "$kept"
  done
  sync -- "$@" run.json . ..
}

make_folder() {
  [ ! -d "${1:-/}" ] || return 0
  make_folder "${1%/*}" && mkdir -- "$1" && printf '%s\n' "$1" >>"$created_folders"
}

drop_empty_folders() {
  grep -sqxF -- "$1" "$created_folders" && rmdir -- "$1" 2>/dev/null && drop_empty_folders "${1%/*}"
  return 0
}

make_way() {
  if [ -e "$1" ] || [ -L "$1" ]; then rm -f -- "$1"; fi
}

# place PATH COPY-COMMAND...: the file is complete on disk before it takes the name. Links are followed.
place() {
  target=$1
  shift
  [ ! -L "$target" ] || target=$(readlink -m -- "$target")
  parent=${target%/*}
  draft=$parent/.provision-draft
  if make_folder "$parent" && make_way "$draft" && "$@" "$draft" && sync -- "$draft" && mv -fT -- "$draft" "$target"; then
    ! command -v restorecon >/dev/null || restorecon -- "$target"
    sync -- "${parent:-/}"
  else
    rm -f -- "$draft"
    return 1
  fi
}

# put SOURCE PATH MODE OWNER GROUP
put() {
  : >"$1.begun"
  place "$2" install -T -m "$3" -o "$4" -g "$5" -- "$1"
}

# delete NAME PATH
delete() {
  : >"$1.begun"
  target=$2
  [ ! -L "$target" ] || target=$(readlink -m -- "$target")
  rm -f -- "$target" && drop_empty_folders "${target%/*}"
}

# restore NUMBER PATH
restore() {
  [ -e "new.$1.begun" ] || return 0
  if [ ! -e "old.$1" ]; then
    [ ! -e "$2" ] || delete "new.$1" "$2"
  elif [ "$(fingerprint "old.$1")" != "$(fingerprint "$2")" ]; then
    place "$2" cp -pT -- "old.$1"
  fi
}

fingerprint() {
  stat -L -c '%a %u %g' -- "$1" && sha256sum <"$1"
}

# run SCRIPT SECONDS
run() {
  : >"$1.begun"
  timeout -k 10 "$2" sh "$1"
  result=$?
  [ "$result" -ne 124 ] || echo "It did not finish within $2 s."
  return "$result"
}

# if_begun SCRIPT COMMAND...
if_begun() {
  [ -e "$1.begun" ] || return 0
  shift
  "$@"
}

# note_gate SCRIPT: only a gate that passes now must pass afterwards.
note_gate() {
  if timeout 10 sh "$1" >/dev/null 2>&1; then : >"$1.begun"; fi
}

await_gate() {
  deadline=$(($(date +%s) + gate_seconds))
  until said=$(timeout 10 sh "$1" 2>&1); do
    if [ "$(date +%s)" -ge "$deadline" ]; then
      echo "It passed before the change, and not within $gate_seconds s after it. $said"
      return 1
    fi
    sleep 0.5
  done
}

finish() {
  { echo "$1" && cat failure 2>/dev/null; } >outcome.draft
  mv outcome.draft outcome
  rm -rf staged output
  exit 0
}

undo() {
  rm -f troubled
  . ./undo.sh
  [ ! -e troubled ] || finish failed
  finish rolled-back
}

[ "$1" = commit ] || undo
. ./commit.sh
finish committed
