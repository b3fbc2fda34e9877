#!/bin/sh
# Prints a user's passwd entry, the primary group, and all groups; nothing when there is no such user; or "unreadable".
getent passwd "$1"
case $? in
  # id also fails for a group without a name, but prints its number.
  0) for flag in -gn -Gn; do
    groups=$(id "$flag" -- "$1")
    printf '%s\n' "${groups:-unreadable}"
    [ -n "$groups" ] || break
  done ;;
  # getent says "not found" of a file that it cannot read, too.
  2) read -r _ </etc/passwd || echo unreadable ;;
  *) echo unreadable ;;
esac
exit 0
