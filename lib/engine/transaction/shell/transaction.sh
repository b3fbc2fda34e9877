#!/bin/sh
# One transaction: `transaction.sh commit` or `transaction.sh undo`. It follows links.sh, files.sh and runs.sh.
# commit.sh and undo.sh beside this file list the work, as calls of their functions and those below.
# The file "outcome" then holds the result; and for each failure a record separator, "do|undo KEY", and the output.
# shellcheck disable=SC1091,SC2317
exec >>log 2>&1 8>>/run/provision-transaction.lock
flock 8
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
# Units inherit the manager's proxy, but each program here must go by its own configuration.
unset LANGUAGE http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY
umask 022
gate_seconds=120
direction='do' failed='' troubled='' signalled='' child=''

# A shutdown ends the step in flight, and the transaction undoes itself.
trap 'signalled=yes; [ "$direction" = undo ] || [ -z "$child" ] || kill "$child" 2>/dev/null' TERM INT HUP

# try KEY COMMAND...
try() {
  key=$1
  shift
  [ "$direction" = undo ] || [ -z "$signalled" ] || { note_failure signal && return 1; }
  echo "== $*"
  attempt "$@"
  # The signal may have hit the program that was undoing something.
  if [ "$direction" = undo ] && [ -n "$signalled" ] && [ "$status" -ne 0 ]; then signalled='' && attempt "$@"; fi
  [ "$direction" = undo ] || [ -z "$signalled" ] || { note_failure signal && return 1; }
  [ "$status" -ne 0 ] || return 0
  # A full disk swallows the output that would name it.
  note_failure "$key" "$(tail -n 30 output; head -c 4096 /dev/zero 2>&1 >>output)"
  return 1
}

attempt() {
  "$@" >output 2>&1 </dev/null 8>&-
  status=$?
  [ ! -s output ] || cat output
}

# Kept in memory, since the disk may be full.
note_failure() {
  failed=$failed$(printf '\n\036%s %s\n%s' "$direction" "$1" "${2-}")
  troubled=yes
}

# run SCRIPT SECONDS
run() {
  [ "$direction" = undo ] || mark "$1" || return
  # In the background, so that a signal is acted on at once.
  timeout -k 10 "$2" sh "$1" &
  child=$!
  while wait "$child"; result=$?; kill -0 "$child" 2>/dev/null; do :; done
  child=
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
  if timeout 10 sh "$1" >/dev/null 2>&1; then mark "$1"; fi
}

await_gate() {
  deadline=$(($(date +%s) + gate_seconds))
  until said=$(timeout 10 sh "$1" 2>&1); do
    [ -z "$signalled" ] || return 1
    if [ "$(date +%s)" -ge "$deadline" ]; then
      echo "It passed before the change, and not within $gate_seconds s after it. $said"
      return 1
    fi
    sleep 0.5
  done
}

finish() {
  trap '' TERM INT HUP
  # The copy under /run tells the controller even when this disk is full.
  umask 077
  printf '%s%s\n' "$1" "$failed" >/run/provision-transaction.outcome
  printf '%s%s\n' "$1" "$failed" >outcome.draft || echo "$1" >outcome.draft
  mv outcome.draft outcome && sync outcome .
  [ -n "${keeps_old_runs-}" ] || drop_old_runs
  exit 0
}

undo() {
  direction=undo troubled='' signalled=''
  # The room that these free may be needed for the old state.
  for entry in state.after new.[0-9]*; do
    case $entry in *.begun) ;; *) set -- "$@" "$entry" ;; esac
  done
  rm -f "$@"
  . ./undo.sh
  [ -z "$troubled" ] || finish failed
  finish rolled-back
}

# This reserves the room for the outcome.
echo unfinished >outcome.draft
if [ "$1" = undo ]; then
  # shellcheck disable=SC2034
  state_is_final=yes
  undo
fi
. ./commit.sh
finish committed
