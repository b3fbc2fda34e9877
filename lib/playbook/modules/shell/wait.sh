#!/bin/sh
# Calls the function "condition" until it passes, for at most $1 seconds.
deadline=$(($(date +%s) + $1))
while :; do
  # Not as the test of the loop, which would switch `set -e` off inside it.
  said=$(condition 2>&1)
  # shellcheck disable=SC2181
  [ $? -ne 0 ] || exit 0
  [ "$(date +%s)" -lt "$deadline" ] || break
  sleep 0.2
done
echo "It did not happen within $1 s. $said"
exit 1
