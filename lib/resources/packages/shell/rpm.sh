#!/bin/sh
# Like apt.sh, for dnf, yum and zypper. A look goes by the lists that the node has, and downloads none.
# shellcheck disable=SC2046,SC2086,SC2154
set -f
IFS='
'
# The proxy task writes this file when dnf.conf cannot hold the proxy.
set -a
# shellcheck disable=SC1091
[ ! -f /etc/provision/dnf.env ] || . /etc/provision/dnf.env
set +a
export ZYPP_LOCK_TIMEOUT="${ZYPP_LOCK_TIMEOUT:-300}"

# Sets found to the names of the installed packages that fit the spec $1.
is_installed() {
  case $1 in
    /*.rpm) found=$(rpm -qp --queryformat '%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}' "$1" 2>/dev/null) && is_installed "$found" ;;
    *[*?]*) found=$(rpm -qa --queryformat '%{NAME}\n' "$1" && rpm -q --queryformat '%{NAME}\n' "$1" | grep -v ' ') || [ -n "$found" ] ;;
    *[\<\>]*) return 1 ;;
    *=*) is_installed "${1%%=*}-${1#*=}" ;;
    *) found=$(rpm -q --queryformat '%{NAME}\n' "$1" 2>/dev/null) ;;
  esac
}

is_provided() { found=$(rpm -q --queryformat '%{NAME}\n' --whatprovides "$1" 2>/dev/null); }

# Groups, patterns and ranges of versions are beyond rpm.
is_for_manager() { case $1 in @* | pattern:* | patch:* | product:* | *[\<\>]*) ;; *) return 1 ;; esac }

# dnf would go back to an older version without being told to.
is_downgrade() {
  [ -z "$allow_downgrade" ] && [ "$manager" != zypper ] || return
  case $1 in *-[0-9]*) simulate install "$1" | grep -q '^Downgrading' ;; *) return 1 ;; esac
}

# Only an install can go back to an older version.
options_for() {
  printf '%s\n' $options
  [ "$1$allow_downgrade" != installyes ] || echo --oldpackage
}

simulate() {
  if [ "$manager" = zypper ]; then
    verb=$1
    shift
    zypper --xmlout --non-interactive --no-refresh $global_options "$verb" --dry-run $(options_for "$verb") "$@"
  else
    "$manager" --assumeno --cacheonly $options "$@"
  fi 2>&1
}

perform() {
  if [ "$manager" = zypper ]; then
    verb=$1
    shift
    zypper --non-interactive $global_options "$verb" $(options_for "$verb") "$@" >>"$log" 2>&1
    # These only inform: of a reboot or restart that is due, or of a skipped repository.
    case $? in 0 | 102 | 103 | 106) ;; *) return 1 ;; esac
  else
    "$manager" -y $options "$@" >>"$log" 2>&1
  fi
}

# Calls $1 with each command that the request needs.
work() {
  installs='' upgrades='' removals=''
  [ "$manager" = zypper ] && upgrade=update || upgrade=upgrade
  case $state in
    upgraded) "$1" "$upgrade"; return ;;
    dist-upgraded) [ "$manager" = zypper ] && upgrade=dist-upgrade; "$1" "$upgrade"; return ;;
    autoremoved) "$1" autoremove; return ;;
  esac
  for spec in $specs; do
    case $state in
      absent) if is_for_manager "$spec" || is_installed "$spec"; then removals="$removals$spec$IFS"; fi ;;
      restored)
        if is_installed "$spec" || ! is_installed "${spec%=*}"; then continue; fi
        [ "$manager" = zypper ] && pinned=$spec || pinned=${spec%=*}-${spec#*=}
        if simulate install "$pinned" | grep -qE '^(Down|Up)grading|<to-(down|up)grade'; then
          installs="$installs$pinned$IFS"
        else
          echo "Lost $spec"
        fi
        ;;
      *)
        if is_installed "$spec" || is_provided "$spec"; then
          case $state:$spec in
            latest:*[*?]*) upgrades="$upgrades$spec$IFS" ;;
            latest:*) upgrades="$upgrades$found$IFS" ;;
          esac
        elif [ -z "$only_upgrade" ] && ! is_downgrade "$spec"; then
          installs="$installs$spec$IFS"
        fi
        ;;
    esac
  done
  status=0
  [ -z "$removals" ] || "$1" remove $removals || status=1
  [ -z "$installs" ] || "$1" install $installs || status=1
  [ -z "$upgrades" ] || "$1" "$upgrade" $upgrades || status=1
  return "$status"
}

# shellcheck disable=SC2317
tell() {
  echo "Would $1"
  simulate "$@"
}

for request in "$@"; do
  eval "$request"
  if [ -n "$log" ]; then
    (umask 077 && : >"$log")
    work perform && exit
    # For a repository without a key, dnf prints all its settings. They would hide the cause, and show its passwords.
    sed '/^Problem repository:/q' "$log"
    exit 1
  fi
  echo asked
  answer=$(work tell)
  printf '%s\n' "$answer" | grep .
  # dnf does not say which version it replaces.
  case $answer in *Upgrading* | *Updating* | *Downgrading*) rpm -qa --queryformat 'Has %{NAME} %{ARCH} %{EVR}\n' ;; esac
  echo
done
