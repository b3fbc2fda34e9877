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
  [ "$type" != directory ] || [ "$follows_links" = yes ] || [ -z "$(ls -A -- "$path")" ] || printf 'full\0'
else
  while parent=${path%/*} && [ -n "$parent" ] && [ ! -e "$parent" ]; do path=$parent; done
  printf 'absent\0%s\0' "$path"
fi
