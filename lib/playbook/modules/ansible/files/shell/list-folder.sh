#!/bin/sh
# Lists what is in the folder $1, and after two NUL bytes the digests of its files. $2 is -L or -P.
cd -- "$1" 2>/dev/null || exit 0
find "$2" . -mindepth 1 \( -type f -o -type d -o -type l \) -printf '\0%y %m %s %P\0>%l' 2>/dev/null
printf '\0\0'
find "$2" . -type f -exec sha256sum -z -- {} + 2>/dev/null
exit 0
