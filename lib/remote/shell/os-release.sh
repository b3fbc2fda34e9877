#!/bin/sh
# Prints four values of os-release, one a line. The file's syntax is that of the shell.
for file in /etc/os-release /usr/lib/os-release; do
  # shellcheck disable=SC1090
  [ -r "$file" ] && . "$file" && break
done
printf '%s\n' "${ID-}" "${ID_LIKE-}" "${VERSION_ID-}" "${VERSION_CODENAME-}"
