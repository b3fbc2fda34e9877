#!/bin/sh
# Prints "yes" when the file is still as the package shipped it.
path=$1
package=$2
[ -f "$path" ] || exit 0
if command -v dpkg-query >/dev/null; then
  digest=$(md5sum <"$path")
  # shellcheck disable=SC2016
  dpkg-query -W -f '${Conffiles}\n' "$package" 2>/dev/null | grep -qF " $path ${digest%% *}" && echo yes
elif command -v rpm >/dev/null; then
  digest=$(sha256sum <"$path")
  rpm -q --dump "$package" 2>/dev/null | grep -F "$path " | grep -qF " ${digest%% *} " && echo yes
fi
exit 0
