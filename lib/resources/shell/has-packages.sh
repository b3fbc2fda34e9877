#!/bin/sh
# "$@" are pairs of a package and a program that stands for it, if any. Prints a paragraph for each: "installed",
# "missing", or "unmanaged" on a system without a known package manager.
ask_dpkg() {
  # shellcheck disable=SC2016
  dpkg-query -W -f '|${Package} ${Status}' -- "$@" 2>/dev/null
}

# dpkg reads its whole database for each call, so one call asks for all. A name with an architecture could fail it.
ask_dpkg_for_all() {
  names=
  while [ $# -gt 0 ]; do
    case $1 in *:*) ;; *) names="$names $1" ;; esac
    shift 2
  done
  # shellcheck disable=SC2086
  [ -z "$names" ] || ask_dpkg $names
}

state_of() {
  if [ -n "$2" ] && command -v "$2" >/dev/null; then state=installed; else state=missing; fi
  if command -v apt-get >/dev/null; then
    case $1 in *:*) found=$(ask_dpkg "$1") ;; *) found=$known ;; esac
    case $found in *"|${1%:*} "*) found=${found##*"|${1%:*} "} ;; *) found= ;; esac
    # A half-configured package has its program too, and still needs finishing.
    case ${found%%|*} in
      *' installed' | *' triggers-'*) state=installed ;;
      *' half-'* | *' unpacked') state=missing ;;
    esac
  elif command -v dnf >/dev/null || command -v yum >/dev/null || command -v zypper >/dev/null; then
    [ "$state" = installed ] || ! rpm -q "$1" >/dev/null 2>&1 || state=installed
  elif [ "$state" = missing ]; then
    state=unmanaged
  fi
  printf '%s\n\n' "$state"
}

set -f
! command -v apt-get >/dev/null || known=$(ask_dpkg_for_all "$@")
while [ $# -gt 0 ]; do
  state_of "$1" "$2"
  shift 2
done
