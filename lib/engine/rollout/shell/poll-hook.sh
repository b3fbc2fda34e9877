#!/bin/sh
# Prints the status and the last output of the hook in the folder $1, if it has ended.
[ -d "$1" ] || exit 1
[ -e "$1/status" ] || exit 0
cat "$1/status" && tail -n 30 "$1/output" && rm -rf -- "$1"
