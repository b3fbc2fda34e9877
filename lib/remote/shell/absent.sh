#!/bin/sh
# Precedes a probe that reads paths. `test` takes a path for absent whatever the error, as on a dead network mount.
confirm_absent() {
  said=$(stat -L -- "$@" 2>&1 >/dev/null)
  while [ -n "$said" ]; do
    line=${said%%"
"*}
    case $line in *': No such file or directory' | *': Not a directory') ;; *) echo "$line" >&2 && exit 1 ;; esac
    said=${said#"$line"}
    said=${said#?}
  done
}
