#!/bin/sh
# Precedes the scripts that need the version of the program in $1, whose package has the same name.
program=$1
shift

first_version() {
  grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1
}

# offered_version [fresh]: what the package manager would install. Without "fresh" it goes by the lists that the node
# has, if any, and writes nothing.
offered_version() (
  export LC_ALL=C
  if command -v apt-get >/dev/null; then
    [ -z "$1" ] || apt-get -q update >/dev/null
    apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= policy "$program" | grep 'Candidate:'
  elif command -v dnf >/dev/null; then
    logs=$(mktemp -d /run/provision-dnf.XXXXXX) || exit
    [ -n "$1" ] || cached=--cacheonly
    dnf -q ${cached:+"$cached"} --setopt=logdir="$logs" repoquery --queryformat '%{version}\n' "$program" </dev/null | sort -rV
    rm -r "$logs"
  elif command -v zypper >/dev/null; then
    [ -n "$1" ] || cached=--no-refresh
    ZYPP_LOGFILE=/dev/null zypper --quiet --non-interactive ${cached:+"$cached"} info "$program" | grep '^Version'
  fi 2>/dev/null | first_version
)
