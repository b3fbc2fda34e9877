#!/bin/sh
# Prints the files that set kernel settings, those that mask others first. Each line is a path, a NUL byte and a text:
# first a line for each file, whose text tells the file that it stands for, and then the lines of all without comments.
# shellcheck disable=SC3013
for file in /etc/sysctl.d/*.conf /run/sysctl.d/*.conf /usr/local/lib/sysctl.d/*.conf /usr/lib/sysctl.d/*.conf \
  /lib/sysctl.d/*.conf /etc/sysctl.conf; do
  [ -e "$file" ] || continue
  if [ "$file" -ef /etc/sysctl.conf ]; then real=/etc/sysctl.conf; else real=$file; fi
  printf '%s\0#%s\n' "$file" "$real"
  [ ! -f "$file" ] || set -- "$@" "$file"
done
[ ! -c /etc/systemd/system/systemd-sysctl.service ] || echo masked
grep -aHZv '^[[:space:]]*\([#;]\|$\)' -- "$@" /dev/null || [ $? -eq 1 ] || echo unreadable
