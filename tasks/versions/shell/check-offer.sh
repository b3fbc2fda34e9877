#!/bin/sh
# Follows version.sh, before an install. Fails if the package would be older than $1. $2 says what needs that version.
# Where there is no package at all, the install says why.
# shellcheck disable=SC2154
offered=$(offered_version '')
[ -n "$offered" ] || offered=$(offered_version fresh)
if [ -z "$offered" ] || printf '%s\n' "$1" "$offered" | sort -CV; then exit 0; fi
echo "The repositories offer $program $offered, and $2."
exit 1
