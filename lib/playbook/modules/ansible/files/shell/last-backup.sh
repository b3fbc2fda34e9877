#!/bin/sh
# Prints where the newest transaction that wrote a file keeps its backup. $1 is the path as that transaction quotes it.
runs=/var/lib/provision/runs
[ -f "$runs.order" ] || exit 0
tac "$runs.order" | while read -r folder _; do
  number=$(grep -sF " $1 || " "$runs/$folder/commit.sh" | sed -n 's/^try [0-9]* back_up \([0-9]*\) .*/\1/p')
  [ -n "$number" ] || continue
  [ ! -e "$runs/$folder/old.$number" ] || printf %s "$runs/$folder/old.$number"
  break
done
exit 0
