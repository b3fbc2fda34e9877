#!/bin/sh
# Removes the link or empty folder $1, and the folders above it as far as $2 while they are empty.
path=$1
if [ -L "$path" ]; then rm -- "$path" || exit; else rmdir -- "$path" 2>/dev/null; fi
while [ "${#path}" -gt "${#2}" ] && path=${path%/*} && rmdir -- "$path" 2>/dev/null; do :; done
exit 0
