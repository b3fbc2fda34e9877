#!/bin/sh
# For each running unit in "$@", prints "unit NAME" and then the proxy variables of its main process.
for unit in "$@"; do
  pid=$(systemctl show --property MainPID --value "$unit")
  [ "${pid:-0}" -gt 0 ] || continue
  echo "unit $unit"
  tr '\0' '\n' <"/proc/$pid/environ" | grep -iE '^(https?|no)_proxy='
done
exit 0
