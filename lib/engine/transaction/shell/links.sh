#!/bin/sh
# check_links PATH: fails when the path leads through a link by which a user could have root act on what is not theirs.
check_links() {
  rest=$1
  here=
  hops=0
  while [ -n "$rest" ]; do
    part=${rest%%/*}
    case $rest in */*) rest=${rest#*/} ;; *) rest= ;; esac
    case $part in
      '' | .) continue ;;
      ..) here=${here%/*} && continue ;;
    esac
    if [ -L "$here/$part" ]; then
      [ $((hops += 1)) -le 40 ] || { echo "$1 leads through too many links" && return 1; }
      check_link "$here/$part" && rest=$(readlink -- "$here/$part")/$rest || return 1
      case $rest in /*) here= ;; esac
    else
      here=$here/$part
    fi
  done
}

check_link() {
  linker=$(stat -c %u -- "$1") || return
  [ "$linker" -ne 0 ] || return 0
  # What does not exist yet belongs to the owner of the folder that it would be made in.
  end=$(readlink -m -- "$1")
  while [ ! -e "${end:=/}" ]; do end=${end%/*}; done
  [ "$(stat -c %u -- "$end")" -ne "$linker" ] || return 0
  echo "$1 is a link of $(stat -c %U -- "$1") to $(readlink -m -- "$1"), which belongs to $(stat -c %U -- "$end")"
  return 1
}
