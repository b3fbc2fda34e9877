#!/bin/sh
# FOLDER -L|-H DEPTH COUNTED-DEPTH TEST...: prints the node's time and the number of paths in the folder, then each path that passes.
folder=$1 links=$2 depth=$3 counted=$4
shift 4
[ -d "$folder" ] || exit 0
each() {
  find "$links" "$folder" -mindepth 1 -maxdepth "$@" 2>/dev/null
}
printf '%s %s\0' "$(date +%s.%N)" "$(each "$counted" -printf . | wc -c)"
each "$depth" "$@" -exec stat --printf '%f\t%u\t%g\t%s\t%i\t%d\t%h\t%.9X\t%.9Y\t%.9Z\t%b\t%o\t%t\t%T\t%U\t%G\0%n\0' -- {} +
exit 0
