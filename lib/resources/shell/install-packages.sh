#!/bin/sh
# Installs the packages in "$@". The units in $1 are kept from starting with the package's own configuration.
# dnf and zypper are not told to be quiet, since they would then hide what a package's failing script says.
held_units=$1
shift

release_units() {
  # shellcheck disable=SC2086
  systemctl --quiet unmask --runtime $held_units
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

apt_install() {
  apt-get -qq -y -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold -o Dpkg::Use-Pty=0 \
    --no-install-recommends --no-remove install "$@"
}

# Prints the packages that provide $1, unless it is a real package itself.
providers_of() {
  ! apt-cache policy "$1" | grep -q 'Candidate: [^(]' || return 0
  apt-cache showpkg "$1" | awk 'found { print $1 } /^Reverse Provides:/ { found = 1 }' | sort -u
}

# apt refuses a virtual package with several providers, even when the other packages in "$@" bring one of them.
install_without_choices() {
  choices=
  for name in "$@"; do
    shift
    if [ "$(providers_of "$name" | wc -l)" -gt 1 ]; then choices="$choices $name"; else set -- "$@" "$name"; fi
  done
  [ -n "$choices" ] || return 1
  coming=$(apt_install --simulate "$@" | awk '$1 == "Inst" { print $2 }')
  for name in $choices; do
    providers=$(providers_of "$name")
    printf '%s\n' "$coming" | grep -qxF "$providers" && continue
    echo "$name is a virtual package. Name one of those that provide it: $(echo "$providers" | paste -s -d ' ')"
    return 1
  done
  apt_install "$@"
}

# dnf may install another package that obsoletes the one named, or pass over it, and still end with 0.
confirm_rpms() {
  for name in "$@"; do
    # Such as zypper's pattern:NAME, which rpm does not know.
    case $name in *:*) continue ;; esac
    rpm --quiet -q "$name" || rpm --quiet -q --whatprovides "$name" || {
      echo "$name is not installed, though the package manager reported no error."
      rpm -qa --queryformat '[%{OBSOLETENAME} %{=NAME}\n]' |
        awk -v name="$name" '$1 == name { print "The package " $2 " replaces it. Name that one instead." }'
      return 1
    }
  done
}

# The proxy task writes this file when dnf.conf cannot hold the proxy.
load_variables() {
  set -a
  # shellcheck disable=SC1091
  [ ! -f /etc/provision/dnf.env ] || . /etc/provision/dnf.env
  set +a
}

# For a repository without a key, dnf prints all its settings. They would hide the cause, and show its passwords.
dnf_install() {
  { dnf -y --refresh install "$@" 2>&1 || echo "dnf ended with status $?."; } | awk '
    /^dnf ended with status/ { failed = 1 }
    !hiding { print; fflush() }
    /^Problem repository:/ { hiding = 1 }
    END { exit failed }' && confirm_rpms "$@"
}

zypper_install() {
  # Without this it ends with 7 at once while another program holds its lock.
  export ZYPP_LOCK_TIMEOUT=300
  # As with apt, only the install decides.
  zypper --quiet --non-interactive refresh || true
  zypper --non-interactive --no-refresh install --no-recommends "$@"
  status=$?
  # These only inform: of a reboot or restart that is due, a skipped repository, or a script that failed after the install.
  case $status in 0 | 102 | 103 | 106 | 107) confirm_rpms "$@" ;; *) return "$status" ;; esac
}

# Each call makes systemd read all its units again.
if [ -n "$held_units" ]; then
  trap release_units EXIT
  # shellcheck disable=SC2086
  systemctl --quiet mask --runtime $held_units
fi

# SUSE has an apt-get that only calls zypper.
if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  # needrestart would restart unrelated services.
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  # An install that lost power leaves dpkg refusing all work until this has run.
  [ -z "$(ls /var/lib/dpkg/updates)" ] || dpkg --force-confold --configure -a || true
  update_lists
  apt_install "$@" || install_without_choices "$@"
elif command -v dnf >/dev/null; then
  load_variables
  dnf_install "$@"
elif command -v yum >/dev/null; then
  load_variables
  yum -q clean expire-cache && yum -y install "$@" && confirm_rpms "$@"
else
  zypper_install "$@"
fi
