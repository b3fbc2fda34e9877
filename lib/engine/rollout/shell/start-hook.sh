#!/bin/sh
# Starts the script on standard input in the background, in the new folder $1, and ends it after $2 seconds.
# The file "status" appears there once it has ended.
mkdir -- "$1" && cd -- "$1" && cat >script || exit
# shellcheck disable=SC2016
HOME=/root setsid sh -c '
  (cd / && exec timeout -k 10 "$1" sh "$OLDPWD/script") >output 2>&1
  echo $? >status.draft
  rm script
  mv status.draft status' hook "$2" </dev/null >/dev/null 2>&1 &
