#!/bin/sh
# Follows version.sh. Prints "installed VERSION", or else "offered" and the version if it is known.
# A program whose configuration in $1 already matches the pattern in $2 is new enough, and is not asked.
# shellcheck disable=SC2154
if ! command -v "$program" >/dev/null; then
  echo "offered $(offered_version '')"
elif ! grep -qs -- "$2" "$1"; then
  echo "installed $("$program" -v 2>&1 | first_version)"
fi
