#!/bin/sh
# Replaces the file $1 with the $2 bytes on standard input, so that a power cut leaves it whole. Without any, it goes.
[ "$2" -gt 0 ] || exec rm -f -- "$1"
umask 077
cat >"$1.draft" && [ "$(wc -c <"$1.draft")" -eq "$2" ] && sync -- "$1.draft" && mv -- "$1.draft" "$1" && sync -- "${1%/*}"
