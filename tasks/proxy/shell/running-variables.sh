#!/bin/sh
# For each running unit in "$@", prints "unit NAME" and then the proxy variables and INVOCATION_ID of its main process.
for unit in "$@"; do
  pid=$(systemctl show --property MainPID --value "$unit")
  [ "${pid:-0}" -gt 0 ] || continue
  echo "unit $unit"
  tr '\0' '\n' <"/proc/$pid/environ" | grep -aiE '^((https?|no)_proxy|INVOCATION_ID)='
done
exit 0
