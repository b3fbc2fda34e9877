#!/bin/sh
# read-account.sh USER HOME GROUP...: prints the user's entries, whether the home exists, and the entries of the
# groups, which a directory service may leave out of its list. Each line starts with a word for what it is.
user=$1
home=$2
shift 2
if entry=$(getent passwd -- "$user") && [ "${entry%%:*}" = "$user" ]; then
  printf 'passwd %s\nshadow %s\n' "$entry" "$(getent shadow -- "$user")"
  entry=${entry%:*}
  [ ! -e "${home:-${entry##*:}}" ] || echo home
else
  # getent says "not found" of a file that it cannot read, too.
  read -r _ </etc/passwd || echo unreadable
  set -- "$@" "$user"
fi
[ $# -eq 0 ] || getent group -- "$@" | sed 's/^/group /'
exit 0
