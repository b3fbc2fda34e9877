#!/bin/sh
# ssh-key.sh VERB USER PATH ...: works on a key pair, whose private half never leaves the node.
# With USER, a relative PATH starts at that user's home, and a new pair is that user's.
verb=$1 user=$2 path=$3
shift 3
case $path in /*) ;; *) path=$(getent passwd -- "$user" | cut -d : -f 6)/$path ;; esac

# read PASSPHRASE: prints what there is, each line after a word for it.
read_pair() {
  printf 'path %s\n' "$path"
  command -v ssh-keygen >/dev/null || echo 'lacks ssh-keygen'
  [ ! -e "$path" ] || stat -L -c 'private %a %u %g %U %G' -- "$path"
  [ ! -e "$path.pub" ] || stat -L -c 'public %a %u %g %U %G' -- "$path.pub"
  [ ! -f "$path.pub" ] || printf 'published %s\n' "$(head -n 1 -- "$path.pub")"
  [ -f "$path" ] || return 0
  derived=$(derive "$1") || return 0
  printf 'derived %s\nfingerprint %s\n' "$derived" "$(printf '%s\n' "$derived" | ssh-keygen -l -f -)"
}

# ssh-keygen refuses a private key that others can read. A pipe is the reader's alone, but can be read only once.
derive() {
  # shellcheck disable=SC2002
  ssh-keygen -y -P "$1" -f "$path" 2>/dev/null </dev/null || cat -- "$path" | ssh-keygen -y -P "$1" -f /dev/stdin 2>/dev/null
}

# keep COPY
keep() {
  (umask 077 && mkdir -p -- "${1%/*}")
  for half in '' .pub; do
    rm -f -- "$1$half"
    [ ! -e "$path$half" ] || cp -pP -- "$path$half" "$1$half"
  done
  : >"$1.kept"
}

# restore COPY
restore() {
  [ -e "$1.kept" ] || return 0
  for half in '' .pub; do
    rm -f -- "$path$half"
    { [ ! -e "$1$half" ] && [ ! -L "$1$half" ]; } || mv -T -- "$1$half" "$path$half"
  done
  rm -f -- "$1.kept"
}

# generate FLAG...: the old pair stays until the new one is whole.
generate() {
  if [ -n "$user" ] && [ ! -d "${path%/*}" ]; then
    mkdir -m 700 -- "${path%/*}"
    chown -h -- "$user:" "${path%/*}"
  fi
  draft=$(mktemp -d /run/provision-key.XXXXXX)
  trap 'rm -rf -- "$draft"' EXIT
  ssh-keygen -q "$@" -f "$draft/key"
  for half in '' .pub; do
    if [ -n "$user" ]; then
      chown -- "$user:" "$draft/key$half"
    elif [ -e "$path$half" ]; then
      chown --reference "$path$half" -- "$draft/key$half"
      chmod --reference "$path$half" -- "$draft/key$half"
    fi
    cp -pT --remove-destination -- "$draft/key$half" "$path$half"
  done
}

[ "$verb" != read ] || { read_pair "$@" && exit; }
set -e
if [ -L "${path%/*}" ] && [ "$(stat -c %u -- "${path%/*}")" != 0 ]; then
  echo "${path%/*} is a link that root did not make, and could lead anywhere. Replace it with a folder."
  exit 1
fi
case $verb in
  keep) keep "$@" ;;
  restore) restore "$@" ;;
  generate) generate "$@" ;;
esac
