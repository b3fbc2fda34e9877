#!/bin/sh
# Prints the newest dropped run; then for each turn a NUL byte, "FOLDER OUTCOME begun|untouched", and its record.
[ ! -f "$1.dropped" ] || cat "$1.dropped"
for folder in "$1"/*; do
  [ -e "$folder/log" ] || continue
  outcome=
  [ ! -f "$folder/outcome" ] || read -r outcome <"$folder/outcome"
  if [ -e "$folder/new.state.begun" ]; then begun=begun; else begun=untouched; fi
  printf '\0%s %s %s\n' "$folder" "${outcome:-unfinished}" "$begun"
  cat "$folder/run.json"
done
exit 0
