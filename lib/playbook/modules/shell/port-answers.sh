#!/bin/sh
# Passes when a TCP connection to host $1 and port $2 opens. A POSIX shell cannot open one by itself.
# shellcheck disable=SC2016
timeout 3 bash -c ': </dev/tcp/"$0"/"$1"' "$1" "$2"
