#!/bin/sh
# Precedes every validation.
unset http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY

# Prints where the coming version of a file is.
staged() {
  if [ -e "$STAGED$1" ]; then
    (copy_beside "$1") 2>/dev/null || printf '%s\n' "$STAGED$1"
  else
    printf '%s\n' "$1"
  fi
}

# Tells whether a file is about to be removed.
removed() {
  grep -qxF -- "$1" "$STAGED/../removed"
}

# Builds the file's folder as it will be, in a hidden folder inside the real one: the coming files, and links to the
# others. There the file's owner, and a program that is confined to its own folder, may read it.
copy_beside() {
  home=${1%/*}
  existing=$home
  while [ ! -d "$existing/" ]; do existing=${existing%/*}; done
  top=$existing/.provision-staged
  copy=$top${home#"$existing"}
  if ! grep -sqxF -- "$copy/" "$STAGED/../copies"; then
    enter_copy && fill_copy && chmod 755 . && printf '%s/\n' "$copy" >>"$STAGED/../copies" || return
  fi
  printf '%s\n' "$copy/${1##*/}"
}

# The folder's owner could swap a name, so the work is done from inside.
enter_copy() {
  if ! grep -sqxF -- "$top" "$STAGED/../copies"; then
    printf '%s\n' "$top" >>"$STAGED/../copies" && rm -rf -- "$top" && mkdir -m 755 -- "$top" || return
  fi
  cd -P -- "$top" && [ ! -L "$top" ] && [ "$(stat -c %u .)" -eq 0 ] || return
  (umask 022 && mkdir -p -- ".${copy#"$top"}") && cd -- ".${copy#"$top"}" || return
}

fill_copy() {
  for entry in "$STAGED$home"/* "$STAGED$home"/.[!.]*; do
    [ -f "$entry" ] || continue
    cp -p -- "$entry" . || return
    # Coming files name each other's copies.
    ! grep -qF -- "$STAGED$home/" "$entry" ||
      sed "s#$(literal "$STAGED$home/")\([[:alnum:]_.-]*\([^[:alnum:]_./-]\|\$\)\)#$(literal "$copy/")\1#g" "$entry" \
        >"./${entry##*/}" || return
  done
  set --
  for entry in "$home"/* "$home"/.[!.]*; do
    if [ -e "$entry" ] && [ ! -e "${entry##*/}" ] && [ "$entry" != "$top" ]; then set -- "$@" "$entry"; fi
  done
  [ $# -eq 0 ] || ln -s -t . -- "$@" || return
  while IFS= read -r entry; do
    [ "${entry%/*}" != "$home" ] || rm -f -- "${entry##*/}"
  done <"$STAGED/../removed"
}

literal() {
  printf '%s\n' "$1" | sed 's/[].[*^$\\#&]/\\&/g'
}
