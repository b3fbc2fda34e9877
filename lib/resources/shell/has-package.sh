#!/bin/sh
# Prints "installed", "missing", or "unmanaged" on a system without a known package manager.
package=$1
program=$2
if [ -n "$program" ] && command -v "$program" >/dev/null; then
  # A half-configured package has its program too, and still needs finishing.
  state=installed
else
  state=missing
fi
if command -v apt-get >/dev/null; then
  # shellcheck disable=SC2016
  case $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) in
    *' installed' | *' triggers-'*) state=installed ;;
    *' half-'* | *' unpacked') state=missing ;;
  esac
elif command -v dnf >/dev/null || command -v yum >/dev/null || command -v zypper >/dev/null; then
  [ "$state" = installed ] || ! rpm -q "$package" >/dev/null 2>&1 || state=installed
elif [ "$state" = missing ]; then
  state=unmanaged
fi
echo "$state"
