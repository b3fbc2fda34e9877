#!/bin/sh
# Prints what is at a path, in fields that end with a NUL byte: its type, then what that type has to tell.
path=$1
follows_links=$2
if [ -L "$path" ] && { [ "$follows_links" = no ] || [ ! -e "$path" ]; }; then
  printf 'link\0%s\0' "$(readlink -- "$path")"
elif [ -e "$path" ]; then
  if [ -d "$path" ]; then type=directory; elif [ -f "$path" ]; then type='file'; else type=special; fi
  printf '%s\0' "$type"
  stat -L --printf '%a\0%U\0%G\0%u\0%g\0' -- "$path" || exit
  if [ "$type" = directory ] && [ "$follows_links" = no ]; then
    entries=$(ls -A -- "$path") || exit
    [ -z "$entries" ] || printf 'full\0'
  fi
else
  confirm_absent "$path"
  while parent=${path%/*} && [ -n "$parent" ] && [ ! -e "$parent" ]; do path=$parent; done
  printf 'absent\0%s\0' "$path"
fi
