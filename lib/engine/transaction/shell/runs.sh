#!/bin/sh
# The node's list of its runs, in the order in which they came. It runs in the folder of a transaction.
# A line of runs.order is "FOLDER change|switch BOOT-ID UPTIME"; the first release's folders lack the last two.
runs=${PWD%/*}
order=$runs.order
kept_runs=20

# enlist change|switch
enlist() {
  listed=
  [ ! -f "$order" ] || while read -r name _; do listed="$listed/$name/"; done <"$order"
  for other in "$runs"/*; do
    case $listed in *"/${other##*/}/"*) continue ;; esac
    if [ "$other" = "$PWD" ] || [ ! -e "$other/log" ]; then continue; fi
    if grep -sq '^ "isSwitch": true' "$other/run.json"; then kind=switch; else kind=change; fi
    echo "${other##*/} $kind" >>"$order" || return
  done
  read -r boot </proc/sys/kernel/random/boot_id
  read -r uptime _ </proc/uptime
  echo "${PWD##*/} $1 $boot $uptime" >>"$order"
}

# Changes, switches and runs that came to nothing are counted apart, so that none pushes out the backups of another.
# Nothing is kept from before the oldest change.
drop_old_runs() {
  set --
  while read -r name kind _; do
    [ "${1-}" = "${name%.*} $kind" ] || set -- "${name%.*} $kind" "$@"
  done <"$order"
  changes=0 switches=0 failures=0 newest_dropped=
  for entry in "$@"; do
    past=${entry% *}
    case $past in '' | *[!0-9-]*) continue ;; esac
    if [ "${entry#* }" = switch ]; then
      { [ $((switches += 1)) -le "$kept_runs" ] && [ "$changes" -lt "$kept_runs" ]; } || forget "$past"
    elif came_to_nothing "$past"; then
      { [ $((failures += 1)) -le "$kept_runs" ] && [ "$changes" -lt "$kept_runs" ]; } || forget "$past"
    elif [ $((changes += 1)) -gt "$kept_runs" ]; then
      # The newest of these keeps its line, which says how far back a rollback can go.
      if [ -n "$newest_dropped" ]; then forget "$past"; else drop_backups "$past"; fi
    fi
  done
}

came_to_nothing() {
  for folder in "$runs/$1".*; do
    [ -f "$folder/outcome" ] && read -r ended <"$folder/outcome" || return
    case $ended in refused | rolled-back) ;; *) return 1 ;; esac
  done
}

drop_backups() {
  newest_dropped=$1
  for folder in "$runs/$1".*; do
    [ ! -e "$folder" ] || { echo "$1" >"$runs.dropped" && rm -rf "$folder"; }
  done
}

forget() {
  rm -rf "$runs/$1".* && grep -v "^$1\." "$order" >"$order.draft" && sync "$order.draft" && mv "$order.draft" "$order"
}

# Leaves of a run only who did what. All else may hold a secret.
empty_run() {
  for entry in "$1"/*; do
    case ${entry##*/} in run.json | outcome | outcome.draft | new.state.begun | log) ;; *) set -- "$@" "$entry" ;; esac
  done
  true >"$1/log" && shift && rm -rf -- "$@"
}

# For a retired node.
purge_runs() {
  for other in "$runs"/*; do
    empty_run "$other" && true >"$other/purged" || return
  done
  rm -rf "${runs%/*}/originals" "${runs%/*}/inbox" && sync -f .
}
