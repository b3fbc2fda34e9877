#!/bin/sh
# "$@" are triples: a package; a program that stands for it, if any; and "provider" if a provider will do.
# Prints a paragraph for each: "installed", "unfinished", "missing", "unmanaged" on a system without a known package
# manager, "provided" followed by the providers, or "unreadable" followed by the cause.
# shellcheck disable=SC2016

# SUSE has an apt-get that only calls zypper.
has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Sets answer, or failure. Status 1 only means that some name is unknown.
ask_dpkg() {
  format=$1
  shift
  answer=$(dpkg-query -W -f "$format" -- "$@" 2>&1) || [ $? -eq 1 ] || failure=${answer:-dpkg-query failed}
}

# dpkg reads its whole database for each call, so one call asks for all. A name with an architecture could fail it.
ask_dpkg_for_all() {
  names=
  while [ $# -gt 0 ]; do
    case $1 in *:*) ;; *) names="$names $1" ;; esac
    shift 3
  done
  # shellcheck disable=SC2086
  ask_dpkg '|${Package} ${Status}|' dpkg $names
  known=$answer
  # dpkg takes a lost database for an empty one.
  case $known in *'|dpkg '*) ;; *) failure=${failure:-The database does not list dpkg itself.} ;; esac
}

dpkg_state() {
  answer=$known
  case $1 in *:*) ask_dpkg '|${Package} ${Status}|' "$1" ;; esac
  # There is an entry for each architecture.
  while [ "${answer#*"|${1%:*} "}" != "$answer" ]; do
    answer=${answer#*"|${1%:*} "}
    case ${answer%%|*} in
      *' installed' | *' triggers-'*) state=installed && break ;;
      # It has its program too, and still needs finishing.
      *' half-'* | *' unpacked') state=unfinished ;;
    esac
  done
}

dpkg_providers() {
  if [ -z "$provisions" ]; then
    ask_dpkg '${Package} ${Status}: ${Provides},\n'
    provisions=$answer
  fi
  case $provisions in *" ${1%:*}"[,\ ]*) ;; *) return ;; esac
  providers=$(printf '%s\n' "$provisions" | awk -v name="${1%:*}" '
    $4 ~ /^(installed|triggers-)/ { for (i = 5; i <= NF; i++) if (($i == name || $i == name ",") && !seen[$1]++) print $1 }')
  [ -n "$providers" ] || return
  # A real package of that name is what apt would install. Neither call may write apt's cache.
  policy=$(apt-cache --no-generate policy "$1" 2>/dev/null) ||
    policy=$(apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= policy "$1" 2>&1) ||
    failure=${policy:-apt-cache failed}
  case $policy in *'Candidate: '[!\(]*) providers= ;; esac
}

# rpm exits 1 for an unknown name, and for a database that it cannot open.
ask_rpm() {
  answer=$(rpm -q "$@" 2>&1) && return
  case $?:$answer in 1:*'error: '* | [!1]* | 1[!:]*) failure=${answer:-rpm failed} ;; esac
  return 1
}

state_of() {
  providers='' state=missing
  [ -z "$2" ] || ! command -v "$2" >/dev/null || state=installed
  if has_apt; then
    dpkg_state "$1"
    [ "$state$3" != missingprovider ] || dpkg_providers "$1"
  elif command -v dnf >/dev/null || command -v yum >/dev/null || command -v zypper >/dev/null; then
    [ "$state" = installed ] || ! ask_rpm "$1" || state=installed
    [ "$state$3" != missingprovider ] || ! ask_rpm --queryformat '%{NAME}\n' --whatprovides "$1" || providers=$answer
    # rpm takes a lost database for an empty one.
    if [ "$state$providers$lists_rpm" = missing ]; then
      if ask_rpm rpm; then lists_rpm=yes; else failure=${failure:-The database does not list rpm itself.}; fi
    fi
  elif [ "$state" = missing ]; then
    state=unmanaged
  fi
  if [ -n "$failure" ] && [ "$state" != installed ]; then
    echo unreadable
    printf '%s\n' "$failure" | grep .
  elif [ -n "$providers" ]; then
    printf 'provided\n%s\n' "$providers"
  else
    echo "$state"
  fi
  echo
}

set -f
failure='' provisions='' lists_rpm=''
! has_apt || ask_dpkg_for_all "$@"
while [ $# -gt 0 ]; do
  state_of "$1" "$2" "$3"
  shift 3
done
