#!/bin/sh
# Prints the switch files, and whether the maintenance configuration is selected by hand.
unit=$1
selection=$4

show() {
  [ ! -f "$2" ] || while IFS= read -r line || [ -n "$line" ]; do printf '%s %s\n' "$1" "$line"; done <"$2"
}

[ ! -f "$5" ] || { read -r header <"$5" && case $header in '# Managed by provision'*) echo managed ;; esac; }
[ ! -s "$3" ] || echo has list
show map "$2"
show drained "$3"
if [ -f "$2" ] && read -r _ mode <"$2" && [ "$mode" = on ]; then grep -sF 'acl business dst ' "$5"; fi
if [ -f "$selection" ] && grep -sqE '^[[:space:]]*EnvironmentFile=.*/EnvFile' "${selection%/*}"/*.conf; then
  ! grep -E '^[[:space:]]*CONFIG=' "$selection" | tail -n 1 | grep -qE 'haproxy[-_]mntc\.cfg' || echo selected
fi
pid=$(systemctl show --property MainPID --value "$unit")
! grep -sqaE 'haproxy[-_]mntc\.cfg' "/proc/$pid/cmdline" || echo runs selection
