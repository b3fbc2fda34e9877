#!/bin/sh
# Prints what the user $2 may do with the path $1, and a line for each further word.
path=$1 user=$2
shift 2
[ -e "$path" ] || [ -L "$path" ] || exit 0
may() {
  if [ "$user" = root ]; then test "-$1" "$path"; else runuser -u "$user" -- test "-$1" "$path"; fi
}
printf access
for right in r w x; do ! may "$right" || printf ' %s' "$right"; done
echo
for wanted; do
  case $wanted in
    *sum) if [ -f "$path" ] && { [ "$1" = follow ] || [ ! -L "$path" ]; }; then printf 'checksum ' && "$wanted" <"$path"; fi ;;
    mime) echo "mime $(file --brief --mime-type --mime-encoding -- "$path")" ;;
    flags) echo "flags $(lsattr -vd -- "$path")" ;;
    context) echo "context $(stat -c %C -- "$path")" ;;
  esac 2>/dev/null
done
exit 0
