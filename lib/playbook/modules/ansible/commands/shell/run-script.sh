#!/bin/sh
# Runs a script that is given in base64: CONTENT INTERPRETER ARGUMENTS. The last two are shell text.
file=$(mktemp) || exit
trap 'rm -f -- "$file"' EXIT
printf %s "$1" | base64 -d >"$file" && chmod 700 "$file" || exit
eval "$2 \"\$file\" $3"
