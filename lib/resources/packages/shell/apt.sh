#!/bin/sh
# Looks at requests for packages, or carries one out. Each argument sets the variables of one request; see request.ts.
# A look prints a paragraph for each: "asked", then what apt says that it would do. apt is only started if dpkg's
# database does not settle the matter.
# shellcheck disable=SC2086,SC2154,SC2254,SC2016
set -f
IFS='
'
export DEBIAN_FRONTEND=noninteractive DEBIAN_PRIORITY=critical NEEDRESTART_SUSPEND=1
policy_file=/usr/sbin/policy-rc.d

read_database() {
  names=
  for request in "$@"; do
    eval "$request"
    for spec in $specs; do names="$names$IFS${spec%%[>=:/]*}"; done
  done
  database=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Architecture} ${Version}\n' -- dpkg $names 2>/dev/null)
  automatic=$(awk '/^Package:/ { name = $2 } /^Auto-Installed: 1/ { print name }' /var/lib/apt/extended_states 2>/dev/null)
  # dpkg takes a lost database for an empty one.
  case $database in *' dpkg '*) ;; *) return 1 ;; esac
}

# Sets found to the packages that fit the spec $1, of those whose status fits the pattern $2.
find_packages() {
  found='' name=${1%%[>=/]*}
  for entry in $database; do
    case ${entry%% *} in $2) entry=${entry#* } ;; *) continue ;; esac
    case ${entry%% *} in ${name%:*}) ;; *) continue ;; esac
    case $name in *:*) case $entry in *" ${name#*:} "* | *' all '*) ;; *) continue ;; esac ;; esac
    case $1 in
      *'>='*) dpkg --compare-versions "${entry##* }" ge "${1#*=}" || continue ;;
      *=*) case ${entry##* } in ${1#*=}) ;; *) continue ;; esac ;;
    esac
    found="$found${entry%% *}${name#"${name%:*}"}$IFS"
  done
  [ -n "$found" ]
}

is_installed() { find_packages "$1" installed || find_packages "$1" 'triggers-*'; }

# Also if an install has failed halfway.
is_present() { find_packages "$1" '[!nc]*'; }

# With caches that are out of date, apt would write new ones, which a look must not.
ask_apt() {
  program=$1
  shift
  cache=/var/cache/apt/pkgcache.bin
  for source in /var/lib/dpkg/status /var/lib/apt/lists /etc/apt/sources.list /etc/apt/sources.list.d; do
    # shellcheck disable=SC3013
    [ "$cache" -nt "$source" ] || { set -- -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "$@" && break; }
  done
  "$program" -o Dir::Log::Planner= "$@"
}

# Prints the packages that a name with wildcards stands for, or else that name.
expand() {
  matches=
  for name in $(ask_apt apt-cache pkgnames -- "${1%%[*?[]*}" | sort); do
    case $name in $1) matches="$matches$name$IFS" ;; esac
  done
  printf '%s\n' "${matches:-$1}"
}

# Sets lost to those of the specs NAME=VERSION that no repository has.
find_lost() {
  names='' lost=''
  for spec in "$@"; do names="$names${spec%=*}$IFS"; done
  offers=$(ask_apt apt-cache madison $names 2>/dev/null | awk '$NF == "Packages" { sub(/:.*/, "", $1); print "|" $1 "=" $3 "|" }')
  for spec in "$@"; do
    case $offers in *"|${spec%%[:=]*}=${spec#*=}|"*) ;; *) lost="$lost$spec$IFS" ;; esac
  done
}

choose_installs() {
  verb="install${IFS}--no-upgrade"
  for spec in $specs; do
    case $spec in *=*) ;; *[*?[]*) spec=$(expand "$spec") ;; esac
    for one in $spec; do
      [ -z "$only_upgrade" ] || is_present "${one%%[>=]*}" || continue
      # A wildcard in a version stands for the newest that fits.
      case $state:$one in latest:* | *=*[*?[]*) ;; *) ! is_installed "$one" || continue ;; esac
      case $state:$one in latest:* | *=*) verb=install ;; esac
      chosen="$chosen${one%%>=*}$IFS"
    done
  done
  [ -z "$chosen" ] || chosen=${files:-$chosen}
}

choose_removals() {
  verb=remove
  for spec in $specs; do
    # All but "not-installed", or that and "config-files".
    if [ -n "$purge" ]; then status='[!n]*'; else status='[!nc]*'; fi
    ! find_packages "$spec" "$status" || chosen="$chosen$found"
  done
}

choose_old_versions() {
  verb="install${IFS}--allow-downgrades${IFS}--no-remove"
  others=
  for spec in $specs; do
    if is_present "${spec%=*}" && ! is_installed "$spec"; then others="$others$spec$IFS"; fi
  done
  [ -z "$others" ] || find_lost $others
  for spec in $others; do
    case $IFS$lost in *"$IFS$spec$IFS"*) ;; *) chosen="$chosen$spec$IFS" ;; esac
  done
}

# Sets verb and chosen, and fails if there is nothing to do.
choose() {
  chosen='' lost=''
  case $state in
    present | latest) choose_installs ;;
    absent) choose_removals ;;
    restored) choose_old_versions ;;
    upgraded) verb="upgrade${IFS}--with-new-pkgs" && return ;;
    dist-upgraded) verb=dist-upgrade && return ;;
    autoremoved) verb=autoremove && return ;;
    buildable) verb=build-dep chosen=$specs ;;
  esac
  [ -n "$chosen" ]
}

# Without Pattern-Only, apt takes a name that it does not know for a regular expression.
call_apt() { "$@" -q -y -o APT::Cmd::Pattern-Only=true ${purge:+--purge} $options $verb -- $chosen 2>&1; }

# apt cannot exclude a package, and fails for a held one that is named, so those are pinned to what is installed.
call() {
  pinned=$(printf '%s\n' $held_back && if [ -n "$keeps_holds" ]; then dpkg --get-selections | sed -n 's/\t*hold$//p'; fi)
  [ -n "$pinned" ] || { call_apt "$@"; return; }
  pins=$(mktemp /run/provision-pins.XXXXXX) || return
  printf 'Package: %s\nPin: release a=now\nPin-Priority: 1001\n\n' $pinned >"$pins"
  cat /etc/apt/preferences >>"$pins" 2>/dev/null
  call_apt "$@" -o "Dir::Etc::Preferences=$pins"
  set -- $?
  rm -f "$pins"
  return "$1"
}

# Sets marks to the packages that are asked for, and that autoremove would take for unused.
find_marks() {
  marks=
  case $state in present | latest) ;; *) return ;; esac
  for spec in $specs; do
    is_installed "$spec" || continue
    for name in $found; do
      case $IFS$automatic$IFS in *"$IFS$name$IFS"*) marks="$marks$name$IFS" ;; esac
    done
  done
}

look() {
  find_marks
  for name in $marks; do echo "Mark $name"; done
  if choose; then
    if answer=$(call ask_apt apt-get --simulate); then
      replaced=$(printf '%s\n' "$answer" | sed -n 's/^Inst \([^ ]*\) \[\([^]]*\)\].*/\1=\2/p')
      [ -z "$replaced" ] || [ "$state" = restored ] || find_lost $replaced
    else
      echo failed
    fi
    printf '%s\n' "$answer" | grep .
  fi
  for spec in $lost; do echo "Lost $spec"; done
}

restore_policy() {
  if [ -e "$policy_file.provision" ]; then mv "$policy_file.provision" "$policy_file"; else rm -f "$policy_file"; fi
}

set_policy() {
  # An attempt that lost power has left both files.
  [ -e "$policy_file.provision" ] || [ ! -e "$policy_file" ] || mv "$policy_file" "$policy_file.provision" || exit
  trap restore_policy EXIT
  trap 'exit 1' TERM
  printf '#!/bin/sh\nexit %s\n' "$policy" >"$policy_file" && chmod 755 "$policy_file" || exit
}

attempt() { ! choose || call apt-get -o Dpkg::Use-Pty=0 >"$log"; }

# Where there is no way back, the new version may stay, but not a broken one.
are_whole() {
  for spec in $specs; do
    is_installed "${spec%=*}" || ! is_present "${spec%=*}" ||
      { echo "${spec%=*} is left half installed, and cannot go back to ${spec#*=}. Mend the cause, then run: dpkg --configure -a" && return 1; }
  done
}

change() {
  (umask 077 && : >"$log")
  [ -z "$policy" ] || set_policy
  # An install that lost power leaves dpkg refusing all work until this has run.
  [ -z "$(ls /var/lib/dpkg/updates)" ] || dpkg --force-confold --configure -a
  if [ "$state" = restored ] && ! { choose && call ask_apt apt-get --simulate >/dev/null; }; then
    are_whole
    return
  fi
  if ! attempt; then
    # A bare node has no lists, and old ones name files that are gone.
    grep -qE '^E: (Unable to locate|Failed to fetch|Version .* not found|Package .* no installation candidate)' "$log" ||
      { cat "$log" && return 1; }
    apt-get -q update 2>&1 | grep -E '^[WE]:'
    attempt || { cat "$log" && return 1; }
  fi
  read_database "$1"
  for spec in $specs; do
    case $state$only_upgrade:$spec in present:*'>='* | latest:*'>='*) ;; *) continue ;; esac
    is_installed "$spec" || { echo "The repositories have no version that fits $spec." && return 1; }
  done
  find_marks
  [ -z "$marks" ] || apt-mark manual $marks || return
  [ "$state" != restored ] || are_whole
}

read_database "$@" || unreadable=yes
for request in "$@"; do
  eval "$request"
  if [ -n "$log" ]; then
    change "$request"
    exit
  fi
  echo asked
  if [ -n "${unreadable-}" ]; then printf 'failed\nE: The package database cannot be read.\n'; else look; fi
  echo
done
