#!/bin/bash
# Runs inside an image: installs the packages in /debs without starting them.
# Usage: install-packages.sh UNIT_TO_DISABLE...
set -euo pipefail

printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io /debs/*.deb
rm -rf /usr/sbin/policy-rc.d /debs /var/cache/apt/*.bin

# Keeping a unit's SysV script in step would take a second or two each time that it is enabled.
ln -sf --backup --suffix=.real /bin/true /lib/systemd/systemd-sysv-install
systemctl disable "$@"
