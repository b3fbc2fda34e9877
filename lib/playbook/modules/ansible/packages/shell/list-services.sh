#!/bin/sh
# Prints four lists with a line "-" after each: the loaded units, the unit files, the states of the aliases among those,
# and the init scripts.
systemctl list-units --type service --all --plain --no-legend --no-pager --full
echo -
files=$(systemctl list-unit-files --type service --no-legend --no-pager --full)
printf '%s\n-\n' "$files"
while read -r unit state _; do
  case $unit:$state in *@.service:*) ;; *:alias) set -- "$@" "$unit" ;; esac
done <<END
$files
END
[ $# -eq 0 ] || systemctl show --property ActiveState --value -- "$@"
echo -
if command -v service >/dev/null; then
  for script in /etc/init.d/*; do
    case ${script##*/} in README | functions | skeleton | rc | rcS | *.dpkg-*) continue ;; esac
    [ ! -x "$script" ] || echo "${script##*/}"
  done
fi
echo -
