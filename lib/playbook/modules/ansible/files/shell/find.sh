#!/bin/sh
# FOLDER -L|-H DEPTH TEST...: prints the node's time and the number of paths in the folder, then each path that passes.
folder=$1 links=$2 depth=$3
shift 3
[ -d "$folder" ] || exit 0
each() {
  find "$links" "$folder" -mindepth 1 -maxdepth "$depth" "$@" 2>/dev/null
}
printf '%s %s\0' "$(date +%s.%N)" "$(each -printf . | wc -c)"
each "$@" -exec stat --printf '%f\t%u\t%g\t%s\t%i\t%d\t%h\t%.9X\t%.9Y\t%.9Z\t%b\t%o\t%t\t%T\t%U\t%G\0%n\0' -- {} +
exit 0
