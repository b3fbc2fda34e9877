#!/bin/sh
# Prints these parts, each ended by a NUL byte: the newest dropped run; the list of runs; when each folder's log was
# last written; for each folder "FOLDER begun|untouched kept|purged", its outcome and its record; and the node's time.
runs=$1
[ ! -f "$runs.dropped" ] || cat "$runs.dropped" || exit
printf '\0'
[ ! -e "$runs.order" ] || tr -d '\0' <"$runs.order" || exit
printf '\0'
stat -c '%.3Y %n' "$runs"/*/log 2>/dev/null
printf '\0'
for folder in "$runs"/*; do
  [ -e "$folder/log" ] || [ -e "$folder/outcome" ] || [ -e "$folder/new.state.begun" ] || continue
  outcome=
  [ ! -f "$folder/outcome" ] || read -r outcome <"$folder/outcome"
  begun=untouched
  for mark in "$folder"/new.*.begun "$folder"/step.*.begun; do
    [ ! -e "$mark" ] || begun=begun
  done
  if [ -e "$folder/purged" ]; then backups=purged; else backups=kept; fi
  printf '%s %s %s\n%s\n' "${folder##*/}" "$begun" "$backups" "${outcome:-unfinished}"
  [ ! -f "$folder/run.json" ] || tr -d '\0' <"$folder/run.json"
  printf '\0'
done
read -r boot </proc/sys/kernel/random/boot_id
read -r uptime _ </proc/uptime
echo "$boot $uptime $(date +%s.%N)"
