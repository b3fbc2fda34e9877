#!/bin/bash
# Runs inside an image: installs the packages in /debs without starting them.
# Usage: install-packages.sh UNIT_TO_DISABLE...
set -euo pipefail

printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io /debs/*.deb
rm -rf /usr/sbin/policy-rc.d /debs /var/cache/apt/*.bin

for unit; do
  systemctl disable "$unit.service"
  # With a SysV script beside it, enabling a unit takes a second or two.
  rm -f "/etc/init.d/$unit" /etc/rc?.d/[KS]??"$unit"
done
