#!/bin/sh
# Prints the files that the steps with the folders "$@" of keep-paths.sh have written, and that are newer than the last run
# with such a step.
# shellcheck disable=SC2016
runs=/var/lib/provision/runs
for name; do
  for kept in "$runs"/*/"$name"; do
    [ -f "$kept/journal" ] || continue
    run=${kept%/*}
    for outcome in "${run%.*}".*/outcome; do
      [ -n "$last" ] && [ -z "$(find "$outcome" -newer "$last")" ] || last=$outcome
    done
    grep -zE '^(new|copy) ' "$kept/journal" | cut -z -d ' ' -f 3- |
      xargs -0r sh -c 'find "$@" -maxdepth 0 -type f -newer "$0" -cnewer "$0"' "$last" 2>/dev/null
  done
done
exit 0
