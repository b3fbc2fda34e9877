#!/bin/sh
# Precedes every validation.
unset http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY

# Prints where the coming version of a file is.
staged() {
  { [ -e "$STAGED$1" ] && (copy_beside "$1") 2>/dev/null; } || staged_for_root "$1"
}

# The same for a program that runs as root and needs no other file. This leaves the file's folder untouched.
staged_for_root() {
  if [ -e "$STAGED$1" ]; then printf '%s\n' "$STAGED$1"; else printf '%s\n' "$1"; fi
}

# Tells whether a file is about to be removed.
removed() {
  grep -qxF -- "$1" "$STAGED/../removed"
}

# Builds the file's folder as it will be, in a hidden folder inside the real one: the coming files, and links to the
# others. There the file's owner, and a program that is confined to its own folder, may read it.
copy_beside() {
  home=${1%/*}
  while [ ! -d "$home/" ]; do home=${home%/*}; done
  copy=$home/.provision-staged
  if ! grep -sqxF -- "$copy/" "$STAGED/../copies"; then
    printf '%s\n' "$copy" >>"$STAGED/../copies" && rm -rf -- "$copy" && mkdir -m 700 -- "$copy" || return
    # The folder's owner could swap a name, so the work is done from inside.
    cd -P -- "$copy" && [ ! -L "$copy" ] && [ "$(stat -c %u .)" -eq 0 ] && fill_copy "$home" && chmod 755 . || return
    printf '%s/\n' "$copy" >>"$STAGED/../copies"
  fi
  printf '%s\n' "$copy${1#"$home"}"
}

# fill_copy FOLDER: makes the working folder look as that one will.
fill_copy() {
  for entry in "$STAGED$1"/* "$STAGED$1"/.[!.]* "$STAGED$1"/..?*; do
    if [ -d "$entry" ]; then
      (copy_folder "$1/${entry##*/}") || return
    elif [ -f "$entry" ]; then
      cp -p -- "$entry" . || return
      # Coming files name each other's copies.
      ! grep -qF -- "$STAGED$home/" "$entry" ||
        sed "s#$(literal "$STAGED$home/")#$(literal "$copy/")#g" "$entry" >"./${entry##*/}" || return
    fi
  done
  link_others "$1"
}

copy_folder() {
  mkdir -m 755 -- "./${1##*/}" && cd -- "./${1##*/}" && fill_copy "$1" || return
  [ ! -d "$1" ] || { chown --reference="$1" . && chmod --reference="$1" .; }
}

link_others() {
  real=$1
  set --
  for entry in "$real"/* "$real"/.[!.]* "$real"/..?*; do
    if [ -e "$entry" ] && [ ! -e "./${entry##*/}" ] && [ "$entry" != "$copy" ]; then set -- "$@" "$entry"; fi
  done
  [ $# -eq 0 ] || ln -s -t . -- "$@" || return
  while IFS= read -r entry; do
    [ "${entry%/*}" != "$real" ] || rm -f -- "./${entry##*/}"
  done <"$STAGED/../removed"
}

literal() {
  printf '%s\n' "$1" | sed 's/[].[*^$\\#&]/\\&/g'
}
