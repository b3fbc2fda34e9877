#!/bin/sh
# Follows effective-config.sh. Prints parts, each after a line "@@ KIND [PATH]": containerd's version, its file, its
# effective configuration or why it has none, and the files that it imports.
# shellcheck disable=SC2154
part() {
  printf '\n@@ %s\n' "$*"
}

part version && echo "$version"
if [ -f "$config" ]; then part file "$config" && cat "$config"; else part missing "$config"; fi
[ -n "$version" ] || exit 0
if ! effective=$(effective_config "$config" 2>&1); then
  part error && printf '%s\n' "${effective##*
}"
  exit 0
fi
part effective && printf '%s\n' "$effective"

imports=${effective#*imports = \[}
cd "${config%/*}/" 2>/dev/null || exit 0
IFS=", \"'"
for file in ${imports%%\]*}; do
  IFS=' '
  case $file in /*) ;; *) file=$PWD/$file ;; esac
  if [ -f "$file" ] && [ "$file" != "$config" ]; then part import "$file" && cat "$file"; fi
done
