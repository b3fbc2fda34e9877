#!/bin/bash
# Runs inside the image: builds the lab's RPMs, and makes repositories of them in /mnt.
set -euo pipefail
cd /tmp

# package REPOSITORY NAME HEADER SCRIPTS [FILE...]: without files of the image, it holds /usr/share/lab/NAME.
package() {
  local repository=$1 name=$2 header=$3 scripts=$4
  shift 4
  if [ $# -eq 0 ]; then
    mkdir -p /usr/share/lab
    echo "$name" >"/usr/share/lab/$name"
    set -- "/usr/share/lab/$name"
  fi
  {
    printf '%s\n' "Name: $name" 'Version: 1' 'Release: 1' 'Summary: For the lab' 'License: none' 'AutoReqProv: no'
    printf '%s\n' "$header" %description 'For the lab.' %install "cp --parents $* %{buildroot}" "$scripts" %files
    printf '%s\n' "$@" | sed 's|^/etc/|%config(noreplace) &|'
  } >"$name.spec"
  rpmbuild --quiet -bb --define "_rpmdir /mnt/$repository" --define '__os_install_post %nil' \
    --define '_build_id_links none' --define '_binary_payload w1.gzdio' "$name.spec"
}

package installed rpm '' ''
package installed lab-release 'Provides: /bin/sh, system-release, system-release(releasever) = 9' ''
package main hello '' ''
package main greeter 'Requires: hello' ''
package main courier 'Provides: mailer' ''
package main rival 'Conflicts: hello' ''
package main retired '' ''
package main successor 'Obsoletes: retired' ''
package main orphan 'Requires: nowhere' ''
package main bad-pre '' $'%pre\necho the script before the install fails >&2; exit 1'
package main bad-post '' $'%post\necho the script after the install fails >&2; exit 1'
package main slow '' $'%post\ntouch /run/slow-started; while [ ! -e /run/slow-may-end ]; do sleep 0.1; done'
# dnf knows by its name that this one needs a reboot, and zypper by what it provides.
package main linux-firmware 'Provides: installhint(reboot-needed)' ''
package inner inner-tool '' ''
package late latecomer '' ''

# Debian's programs. As on RHEL, the install neither starts nor enables them.
reload=$'%post\nsystemctl daemon-reload'
package main haproxy '' "$reload" /usr/sbin/haproxy /usr/lib/systemd/system/haproxy.service /etc/haproxy/haproxy.cfg
printf 'global_defs {\n  router_id LVS_DEVEL\n}\n' >/etc/keepalived/keepalived.conf
package main keepalived '' "$reload" /usr/sbin/keepalived /usr/lib/systemd/system/keepalived.service /etc/keepalived/keepalived.conf
package main socat '' '' /usr/bin/socat

createrepo_c --quiet /mnt/main
createrepo_c --quiet /mnt/inner
# What the first repository holds a day later.
cp -r /mnt/main/*/ /mnt/late
createrepo_c --quiet /mnt/late
