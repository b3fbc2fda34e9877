#!/bin/sh
# Runs the programs among the local facts in $1, each for at most $2 seconds. Prints as ansible-facts.sh does.
for file in "$1"/*.fact; do
  [ -x "$file" ] || continue
  output=$(timeout "$2" "$file" 2>/dev/null) || output="\"Failure executing fact script, rc: $?\""
  while IFS= read -r line; do printf 'output of %s\0%s\n' "$file" "$line"; done <<END
$output
END
done
