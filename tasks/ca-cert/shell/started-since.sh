#!/bin/sh
# For each running unit, prints whether it started "before" or "after" the newest file whose path begins with $1.
newest=$(stat -c %Y -- "$1"* 2>/dev/null | sort -n | tail -n 1)
shift
[ -n "$newest" ] || exit 0
for unit in "$@"; do
  systemctl --quiet is-active "$unit" || continue
  started=$(date -d "$(TZ=UTC systemctl show --property ExecMainStartTimestamp --value "$unit")" +%s)
  if [ "$started" -lt "$newest" ]; then echo "$unit before"; else echo "$unit after"; fi
done
