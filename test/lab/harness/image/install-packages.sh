#!/bin/bash
# Runs inside an image: installs the packages in /debs without starting them.
set -euo pipefail

printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io /debs/*.deb
rm -rf /usr/sbin/policy-rc.d /debs /var/cache/apt/*.bin

# The lab runs nginx under units of its own.
systemctl disable nginx.service
