#!/bin/sh
# Prepares a node for system.yml.
set -e
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y cron locales tzdata ufw >/dev/null
printf '# mine\n net.ipv4.tcp_fin_timeout = 41\nnet.ipv4.tcp_fin_timeout=42\nnet.ipv4.tcp_syn_retries = 4\n' >/etc/sysctl.d/70-mine.conf
printf 'net.ipv4.tcp_keepalive_probes = 7\nnet.ipv4.tcp_keepalive_intvl = 70\n' >/etc/sysctl.d/71-other.conf
for name in one two three; do
  printf '[Service]\nExecStart=/bin/sleep 1d\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\nAlias=%s-alias.service\n' \
    "$name" >"/usr/lib/systemd/system/$name.service"
done
printf '[Service]\nExecStart=/bin/false\nRestart=always\nRestartSec=1h\n' >/usr/lib/systemd/system/waiting.service
systemctl daemon-reload
systemctl --quiet enable --now two three
systemctl --quiet mask three
useradd -m -s /bin/sh old
useradd -m gone
groupadd spare
printf '#%%PAM-1.0\nauth required pam_env.so\nauth  [success=1 default=ignore]  pam_unix.so nullok try=1\nsession optional pam_motd.so\n' >/etc/pam.d/sample
mkdir /srv/source /srv/was
echo 'tmpfs /srv/was tmpfs size=1m 0 0' >>/etc/fstab
mount /srv/was
