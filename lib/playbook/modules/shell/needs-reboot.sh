#!/bin/sh
# Exits 0 when an update waits for a reboot, and 1 when none does. With 2 it cannot tell, and prints the remedy.
export LC_ALL=C
unset LANGUAGE

has() {
  command -v "$1" >/dev/null
}

# ask COMMAND...: sets "answer" to its status, a colon and its output.
ask() {
  question=$*
  output=$("$@" 2>&1 </dev/null)
  answer=$?:$output
}

cannot_tell() {
  [ -z "$question" ] || printf '%s ended with status %s.\n%s\n' "$question" "${answer%%:*}" "$(printf '%s\n' "$output" | tail -n 5)"
  echo "$1"
  exit 2
}

question=
# Debian, Ubuntu and Flatcar write the first, SUSE the second.
if [ -e /run/reboot-required ] || [ -e /run/reboot-needed ]; then exit 0; fi

# SUSE has an apt-get that only calls zypper.
if has apt-get && has dpkg-query && ! has needs-restarting; then
  # Without unattended-upgrades, Debian writes no marker for a new kernel.
  [ -d /boot ] || exit 1
  ask find /boot/ -maxdepth 1 -name 'vmlinu[xz]-*' -newerct "@$(sed -n 's/^btime //p' /proc/stat)"
  case $answer in 0:) exit 1 ;; 0:*) exit 0 ;; esac
  cannot_tell 'Make /boot readable.'
elif has update_engine_client; then
  ask update_engine_client -status
  case $answer in 0:*UPDATED_NEED_REBOOT*) exit 0 ;; 0:*CURRENT_OP=*) exit 1 ;; esac
  cannot_tell 'Start update-engine.service.'
elif [ -e /run/ostree-booted ] && has rpm-ostree; then
  ask rpm-ostree status --pending-exit-77
  case $answer in 77:*) exit 0 ;; 0:*) exit 1 ;; esac
  cannot_tell 'Repair rpm-ostreed.service.'
# zypper brings a needs-restarting that only calls it.
elif has dnf || has yum || { has needs-restarting && ! has zypper; }; then
  if has dnf; then
    # The answer needs no network, and this plugin would call its server and rewrite redhat.repo.
    ask dnf --cacheonly --disablerepo='*' --disableplugin=subscription-manager needs-restarting -r
  else
    ask needs-restarting -r
  fi
  # Every error has status 1 too.
  case $answer in
    1:*'Reboot is required'*) exit 0 ;;
    0:*) exit 1 ;;
    127:*) cannot_tell 'Install the package yum-utils.' ;;
    *'No such command'* | *'Unknown argument'*) cannot_tell 'Install the package dnf-plugins-core, or dnf5-plugins for dnf 5.' ;;
  esac
  cannot_tell 'Run that command on the node, and repair what it names.'
elif has zypper; then
  # This keeps it from being refused while another zypper runs.
  export ZYPP_READONLY_HACK=1
  ask zypper --non-interactive needs-rebooting
  case $answer in 102:*) exit 0 ;; 0:*) exit 1 ;; esac
  cannot_tell 'Run that command on the node, and repair what it names. An old zypper lacks it: update the package zypper.'
fi
cannot_tell 'The node has none of apt, dnf, yum, zypper, rpm-ostree and update_engine_client. Give the reboot step a test of your own in only_if.'
