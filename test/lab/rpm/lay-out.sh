#!/bin/bash
# Runs inside the image: takes Debian's ways out, and puts those of RHEL or SUSE in.
# Usage: lay-out.sh rhel|suse
set -euo pipefail

# trust_from SOURCE...: p11-kit's sources, which each distribution compiles in. The last one gets the vendor's roots.
trust_from() {
  mkdir -p "${@/%//anchors}"
  mv /etc/ssl/certs/ca-certificates.crt "${!#}/anchors/vendor.pem"
  rm -r /etc/ssl/certs /usr/sbin/update-ca-certificates /usr/{,local/}share/ca-certificates /etc/ca-certificates*
  echo "x-init-reserved: paths=$(IFS=:; echo "$*")" >>/usr/share/p11-kit/modules/p11-kit-trust.module
}

program() {
  { printf '#!/bin/sh\nset -e\n' && cat; } >"$1"
  chmod +x "$1"
}

repository() {
  printf '%s\n' '[main-lab]' name=Lab baseurl=https://packages.corp.test/rpm/main enabled=1 gpgcheck=0 "$@"
}

rhel() {
  printf '%s\n' 'ID="rocky"' 'ID_LIKE="rhel centos fedora"' 'VERSION_ID="9.4"' >/etc/os-release
  mkdir -p /etc/{dnf,yum.repos.d,sysconfig} /etc/pki/{tls/certs,ca-trust/extracted/{pem,openssl}}
  printf '%s\n' '[main]' gpgcheck=1 installonly_limit=3 clean_requirements_on_remove=True best=True \
    skip_if_unavailable=False >/etc/dnf/dnf.conf
  repository >/etc/yum.repos.d/lab.repo
  # Debian bundles plugins that RHEL packages apart, and one of them adds a repository.
  find /usr/lib/python3/dist-packages/dnf-plugins -name '*.py' ! -name needs_restarting.py -delete

  trust_from /etc/pki/ca-trust/source /usr/share/pki/ca-trust-source
  program /usr/bin/update-ca-trust <<'END'
cd /etc/pki/ca-trust/extracted
p11-kit extract --overwrite --comment --format=openssl-bundle --filter=certificates openssl/ca-bundle.trust.crt
p11-kit extract --overwrite --comment --format=pem-bundle --filter=ca-anchors --purpose=server-auth pem/tls-ca-bundle.pem
END
  ln -s ../pki/tls/certs /etc/ssl/certs
  # The second name is the one that Debian's curl has compiled in.
  for name in ca-bundle.crt ca-certificates.crt; do
    ln -s /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem "/etc/pki/tls/certs/$name"
  done
  update-ca-trust
}

suse() {
  printf '%s\n' 'ID="opensuse-leap"' 'ID_LIKE="suse opensuse"' 'VERSION_ID="15.6"' >/etc/os-release
  rm -rf /usr/bin/{dnf,yum}* /etc/{dnf,yum*}
  mkdir -p /etc/{zypp/repos.d,sysconfig} /var/lib/ca-certificates/pem
  repository autorefresh=1 type=rpm-md >/etc/zypp/repos.d/lab.repo
  printf '%s\n' 'PROXY_ENABLED="no"' {HTTP,HTTPS,FTP}'_PROXY=""' 'NO_PROXY="localhost, 127.0.0.1"' >/etc/sysconfig/proxy

  trust_from /etc/pki/trust /usr/share/pki/trust
  program /usr/sbin/update-ca-certificates <<'END'
cd /var/lib/ca-certificates
trust extract --overwrite --format=pem-directory-hash --filter=ca-anchors --purpose=server-auth pem
trust extract --overwrite --format=pem-bundle --filter=ca-anchors --purpose=server-auth ca-bundle.pem
# The name that Debian's curl has compiled in.
ln -sf ../ca-bundle.pem pem/ca-certificates.crt
END
  ln -s ../../var/lib/ca-certificates/pem /etc/ssl/certs
  ln -s ../../var/lib/ca-certificates/ca-bundle.pem /etc/ssl/ca-bundle.pem
  update-ca-certificates
}

if [ "$1" = suse ]; then
  dpkg --remove dnf-plugins-core
  apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io /debs/*.deb
fi
systemctl disable haproxy keepalived firewalld
rm -f /etc/systemd/system/*.wants/{podman,netavark,cni,dnf}*
ln -sf /bin/true /lib/systemd/systemd-sysv-install
# These come from the repository.
rpm --query --list --package /mnt/main/*/{haproxy,keepalived,socat}-*.rpm | xargs rm -f
rm -rf /etc/init.d/{haproxy,keepalived} /usr/bin/{apt,dpkg}* /etc/apt /etc/debian_version /etc/os-release

# Debian's rpm keeps its database in the home folder.
mkdir -p /etc/rpm
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
rpm --install /mnt/installed/*/*.rpm
# Pulls need no more, and this driver leaves the shared kernel alone.
printf '%s\n' '[storage]' 'driver = "vfs"' 'runroot = "/run/containers/storage"' \
  'graphroot = "/var/lib/containers/storage"' >/etc/containers/storage.conf
"$1"
