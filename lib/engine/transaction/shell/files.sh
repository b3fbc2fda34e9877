#!/bin/sh
# How a transaction changes files and puts them back. It runs in the transaction's folder, and follows links.sh.
created_folders=${PWD%/runs/*}/folders

# Notes that something has begun, for the undo. A failed redirection of ":" would end the shell.
mark() {
  true >"$1.begun"
}

# unchanged PATH DIGEST: the file is still what the plan saw.
unchanged() {
  if [ -e "$1" ]; then [ "$(sha256sum <"$1")" = "$2  -" ]; else [ "$2" = absent ]; fi
}

# back_up NUMBER PATH
back_up() {
  [ ! -e "$2" ] || cp -L --preserve=all -- "$2" "old.$1"
}

# A power cut must not leave a changed file with an empty backup.
flush_journal() {
  for kept in old.*; do
    [ ! -e "$kept" ] || set -- "$@" "$kept"
  done
  sync -- "$@" run.json manifest.json ../../runs.order . .. ../..
}

# put SOURCE PATH MODE OWNER GROUP [MODEL]: the ACL and extended attributes come from the file that is replaced, or
# else from MODEL.
put() {
  mark "$1" && follow "$2" || return
  model=$target
  [ -e "$model" ] || model=${6-}
  if [ -e "$model" ]; then
    place draft_like "$1" "$3" "$4" "$5" "$model"
  else
    place draft_new "$1" "$3" "$4" "$5"
  fi || { is_mounted && chown -- "$4:$5" "$target" && chmod -- "$3" "$target" && overwrite "$1"; }
}

# put_state SOURCE PATH
put_state() {
  follow "$2" && place draft_new "$1" 0600 root root
}

# delete NAME PATH
delete() {
  mark "$1" && remove "$2"
}

# restore NUMBER PATH
restore() {
  [ -e "new.$1.begun" ] || return 0
  if [ ! -e "old.$1" ]; then
    remove "$2"
  elif follow "$2" && make_way && [ "$(fingerprint "old.$1")" != "$(fingerprint "$2")" ]; then
    place draft_copy "old.$1" || { is_mounted && overwrite "old.$1" --preserve=all; }
  else
    [ -n "$target" ]
  fi
}

fingerprint() {
  stat -L -c '%a %u %g' -- "$1" && sha256sum <"$1"
}

# Sets $target to where a path leads, $parent to its folder, and $draft.
follow() {
  target=
  check_links "$1" || return
  target=$1
  [ ! -L "$target" ] || target=$(readlink -m -- "$target")
  parent=${target%/*}
  draft=$parent/.provision-draft
}

make_way() {
  if [ -e "$draft" ] || [ -L "$draft" ]; then rm -rf -- "$draft"; fi
}

# place DRAFT-COMMAND...: the file is complete on disk before it takes the name.
place() {
  ready=$draft
  # A file that is replaced keeps its SELinux label.
  if [ -e "$target" ] && [ "$1" != draft_new ]; then labelled=yes; else labelled=; fi
  make_folder "$parent" && make_way && "$@" && sync -- "$ready" && mv -fT -- "$ready" "$target"
  placed=$?
  make_way
  [ "$placed" -eq 0 ] || return 1
  [ -n "$labelled" ] || ! command -v restorecon >/dev/null || restorecon -- "$target"
  sync -- "${parent:-/}"
}

draft_new() {
  install -T -m "$2" -o "$3" -g "$4" -- "$1" "$draft"
}

draft_copy() {
  cp -T --preserve=all -- "$1" "$draft"
}

# The ACL comes with the old mode, which may be too open for the new content. So this draft has a folder of its own.
draft_like() {
  ready=$draft/.provision-draft
  mkdir -m 700 -- "$draft" && install -T -m 600 -o "$3" -g "$4" -- "$1" "$ready" &&
    cp -LT --attributes-only --preserve=all --no-preserve=ownership,timestamps -- "$5" "$ready" &&
    chmod -- "$2" "$ready"
}

# A file that is a mount cannot be replaced by a rename.
is_mounted() {
  [ -f "$target" ] && mountpoint -q -- "$target"
}

# overwrite SOURCE [FLAG]
overwrite() {
  cp -T ${2:+"$2"} -- "$1" "$target" && sync -- "$target"
}

make_folder() {
  [ ! -d "${1:-/}" ] || return 0
  make_folder "${1%/*}" && printf '%s\n' "$1" >>"$created_folders" && mkdir -- "$1" && sync -- "${1%/*}/"
}

# Removes a file, and the folders that were made for it once they are empty.
remove() {
  follow "$1" && make_way || return
  [ ! -e "$target" ] || rm -f -- "$target" || return
  while grep -sqxF -- "$parent" "$created_folders" && { [ ! -e "$parent" ] || rmdir -- "$parent" 2>/dev/null; }; do
    parent=${parent%/*}
  done
  [ ! -d "$parent/" ] || sync -- "$parent/"
}

# Nobody knows which files a step wrote, and few programs flush theirs. Without this, a power cut could empty them after
# the node has recorded the step as done. A network mount that hangs must not hold the run up for good.
flush_steps() {
  timeout -k 5 60 sync --file-system / /etc /usr /var /opt 2>/dev/null || true
}

# flush PATH...: for what steps have made, changed or removed, with the folders above it.
flush() {
  for path in "$@"; do
    shift
    while [ -n "$path" ]; do
      if [ -d "$path" ] || [ -f "$path" ]; then set -- "$@" "$path"; fi
      path=${path%/*}
    done
  done
  sync -- "$@" /
}
