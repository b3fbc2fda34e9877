#!/bin/bash
# Makes machines open no logind session at a login, and start logind only when something asks for it.
# Usage: skip-logind.sh IMAGE LAYER...
set -euo pipefail
umask 022
image=$1
shift

for layer; do
  wants=$layer/etc/systemd/system/multi-user.target.wants
  mkdir -p "$layer/etc/pam.d" "$wants"
  grep -v pam_systemd "$image/etc/pam.d/common-session" >"$layer/etc/pam.d/common-session"
  ln -s /dev/null "$wants/systemd-logind.service"
done
