#!/bin/sh
# Prints what the proxy task must know of a node, one finding a line. "$@" are the units that consume the proxy.
[ ! -d /etc/sudoers.d ] || echo has sudo
[ ! -d /etc/apt/apt.conf.d ] || echo has apt
[ ! -d /etc/zypp ] || echo has zypper
[ ! -f /etc/rhsm/rhsm.conf ] || echo has rhsm
if [ -f /etc/dnf/dnf.conf ]; then echo dnf /etc/dnf/dnf.conf; elif [ -f /etc/yum.conf ]; then echo dnf /etc/yum.conf; fi
# systemd's library is named after its version, which spares starting systemctl.
version() {
  for library in /usr/lib/*/systemd/libsystemd-shared-*.so /usr/lib*/systemd/libsystemd-shared-*.so; do
    [ ! -e "$library" ] || set -- "$@" "${library##*/libsystemd-shared-}"
  done
  if [ $# -eq 1 ]; then echo "systemd $1"; else systemctl --version | head -n 1; fi
}
version

units=$*
add() {
  for file in "$@"; do
    case $file in
      *provision-proxy* | /etc/provision/proxy.env) ;;
      *) [ ! -f "$file" ] || [ ! -r "$file" ] || files="$files
$file" ;;
    esac
  done
}
files=/dev/null
add /etc/environment /etc/profile /etc/profile.d/* /etc/systemd/system.conf /etc/systemd/system.conf.d/* \
  /etc/apt/apt.conf /etc/apt/apt.conf.d/* /etc/dnf/dnf.conf /etc/yum.conf /etc/sysconfig/proxy /etc/docker/daemon.json \
  /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources /etc/yum.repos.d/*.repo \
  /etc/rhsm/rhsm.conf /etc/zypp/repos.d/*.repo
for unit in $units; do
  add "/etc/systemd/system/$unit.service" "/etc/systemd/system/$unit.service.env" \
    "/etc/systemd/system/$unit.service.d"/*.conf "/etc/default/$unit" "/etc/sysconfig/$unit"
done

IFS='
'
set -f
# Only the lines that matter leave the node, and the controller never shows their values.
wanted='proxy|^EnvironmentFile=|^[[:space:]]*(deb|uris:|baseurl|metalink|mirrorlist|\[)|^# (BEGIN|END) provision'
# shellcheck disable=SC2086
found=$(grep -aHniE "$wanted" $files) || [ $? -eq 1 ] || exit
printf '%s\n' "$found"

# A unit may load its proxy from a file of any name.
files=
for line in $found; do
  case $line in
    *:*[0-9]:EnvironmentFile=*)
      loaded=${line#*:EnvironmentFile=}
      printf 'loads %s %s\n' "${loaded#-}" "${line%%:*}"
      add "${loaded#-}"
      ;;
  esac
done
# shellcheck disable=SC2086
[ -z "$files" ] || grep -aHniE "$wanted" $files || [ $? -eq 1 ]
