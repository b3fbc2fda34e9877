#!/bin/sh
# make-home.sh USER SKELETON: gives a user whose home is missing a new one, as useradd would have.
set -e
home=$(getent passwd -- "$1" | cut -d : -f 6)
[ ! -e "$home" ] || exit 0
mode=$(awk '$1 == "HOME_MODE" { print $2 }' /etc/login.defs 2>/dev/null) || true
mask=$(awk '$1 == "UMASK" { print $2 }' /etc/login.defs 2>/dev/null) || true
mkdir -p -- "$home"
[ ! -d "$2" ] || cp -RP --preserve=mode,timestamps -- "$2/." "$home"
chown -hR -- "$1:" "$home"
chmod -- "${mode:-$(printf %o $((0777 & ~0${mask:-22})))}" "$home"
