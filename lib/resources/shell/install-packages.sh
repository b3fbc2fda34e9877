#!/bin/sh
# Installs the packages in "$@". The units in $1 are kept from starting with the package's own configuration.
held_units=$1
shift
masked=

release_units() {
  for unit in $masked; do systemctl --quiet unmask --runtime "$unit"; done
}

# apt-get update has no option to wait for its lock.
update_lists() {
  attempts=0
  until output=$(apt-get -q update 2>&1); do
    attempts=$((attempts + 1))
    case $output in
      *'Could not get lock'*) [ "$attempts" -lt 150 ] || break ;;
      *) break ;;
    esac
    sleep 2
  done
  # One broken repository need not be the one with our packages, so only the install decides.
  printf '%s\n' "$output" | grep -E '^(W|E):' || true
}

trap release_units EXIT
for unit in $held_units; do
  systemctl --quiet mask --runtime "$unit" && masked="$masked $unit"
done

if command -v apt-get >/dev/null; then
  # needrestart would restart unrelated services.
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  # An install that lost power leaves dpkg refusing all work until this has run.
  [ -z "$(ls /var/lib/dpkg/updates)" ] || dpkg --force-confold --configure -a || true
  update_lists
  apt-get -qq -y -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold -o Dpkg::Use-Pty=0 \
    --no-install-recommends --no-remove install "$@"
elif command -v dnf >/dev/null; then
  dnf -q -y install "$@"
elif command -v yum >/dev/null; then
  yum -q -y install "$@"
else
  zypper --quiet --non-interactive install --no-recommends "$@"
fi
