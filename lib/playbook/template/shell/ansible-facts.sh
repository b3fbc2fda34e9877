#!/bin/sh
# Prints what Ansible's facts are worked out from. Each line is a source, a NUL, and a line of that source. A line
# that starts with a NUL names the source of the plain lines after it.
# It runs for every playbook, so it starts one process for each kind of source. $1 is the folder of the local facts.
local_folder=$1

say() { printf '%s\0%s\n' "$1" "$2"; }
begin() { printf '\0%s\n' "$1"; }

set --
for file in "$local_folder"/*.fact; do
  if [ -x "$file" ]; then
    say programs "$file"
  elif [ -f "$file" ]; then
    say locals "$file"
    set -- "$@" "$file"
  elif [ -L "$file" ]; then
    say dead-links "$file"
  fi
done
for device in /sys/class/net/*; do
  for name in address mtu operstate type speed flags bridge/bridge_id bridge/stp_state bonding/slaves bonding/mode \
    bonding/miimon bonding/lacp_rate bonding/primary bonding_slave/perm_hwaddr; do
    [ ! -e "$device/$name" ] || set -- "$@" "$device/$name"
  done
done
for disk in /sys/block/*; do
  set -- "$@" "$disk/size" "$disk/removable" "$disk/queue/rotational" "$disk/queue/logical_block_size"
  case $disk in */loop* | */ram*) continue ;; esac
  set -- "$@" "$disk/device/model" "$disk/device/vendor"
  for part in "$disk" "$disk/${disk##*/}"*; do
    [ ! -e "$part/start" ] || set -- "$@" "$part/start" "$part/size"
    for path in "$part"/holders/*; do [ ! -e "$path" ] || say paths "$path"; done
  done
done
grep -asHZ '' /etc/os-release /usr/lib/os-release /etc/debian_version /etc/redhat-release /etc/lsb-release \
  /etc/passwd /etc/hosts /etc/resolv.conf /etc/machine-id /etc/selinux/config /etc/ssh/ssh_host_*_key.pub \
  /proc/cmdline /proc/meminfo /proc/uptime /proc/loadavg /proc/self/environ /proc/self/stat /proc/1/cgroup \
  /proc/xen/capabilities /proc/sys/kernel/hostname /proc/sys/kernel/version /proc/sys/crypto/fips_enabled \
  /run/systemd/container /sys/fs/selinux/enforce /sys/fs/selinux/policyvers /sys/devices/virtual/dmi/id/[bcps]*_* "$@"

for path in /sys/kernel/security/apparmor /.dockerenv /dev/kvm /proc/xen /sys/module/kvm/initstate /usr/bin/lsb_release \
  /usr/bin/python3.*[0-9] /sys/class/net/*/brif/* /usr/lib*/systemd/libsystemd-shared-* \
  /usr/lib/*-linux-*/systemd/libsystemd-shared-*; do
  [ ! -e "$path" ] || say paths "$path"
done
begin links
stat -c %N /sys/class/net/*/device /sys/class/net/*/device/driver/module /dev/disk/by-uuid/* /dev/disk/by-id/* \
  /dev/disk/by-label/* /dev/mapper/* /usr/bin/dnf 2>/dev/null
[ ! -d /var/lib/apt/lists ] ||
  stat --printf 'apt\0%Y\n' /var/lib/apt/periodic/update-success-stamp /var/lib/apt/lists 2>/dev/null

# On a large node both files are long, and little of them is needed.
grep -asHZE '^(processor|Processor|vendor_id|model name|cpu|physical id|cpu cores|siblings)[[:space:]]*:|^[0-9]+ [0-9]+ [0-9:]+ .* - [^ ]+ (/|[^ ]*:/)' \
  /proc/cpuinfo /proc/self/mountinfo
grep -asHZ -m1 '^flags' /proc/cpuinfo

# The server of a mount may be dead, so those are asked apart from the disks.
measure() {
  pattern=$1
  set --
  while read -r device point _; do
    # shellcheck disable=SC2254
    case $device in $pattern) ;; *) continue ;; esac
    case $point in *\\*) point=$(printf %b "$point") ;; esac
    set -- "$@" "$point"
  done <<END
$mounts
END
  [ $# -eq 0 ] || timeout -s KILL 1 stat -f --printf 'sizes\0%S %s %b %a %c %d %n\n' -- "$@" 2>/dev/null
}
mounts=$(grep -E '^(/|[^ ]*:/)' /proc/self/mounts)
begin mounts
printf '%s\n' "$mounts"
measure '/[!/]*'
measure '*[:/]/*'

# The two addresses are reserved for documentation, so they take the default route. Nothing is sent to them.
if command -v ip >/dev/null; then
  begin ip
  ip -oneline -force -batch - 2>/dev/null <<END
address show
route get 203.0.113.1
route get 2001:db8:ffff::1
route show table all type local
END
fi

begin date
date -f - '+%s %N %z %Z %Y %m %d %H %M %S %A %w %W' <<END
now
1 January
1 July
END

# Only a name that is neither whole nor in /etc/hosts needs the resolver, which may be slow to give up.
read -r name </proc/sys/kernel/hostname
case $name in *.*) exit 0 ;; esac
if ! grep -qsE "^[^#]*[[:space:]]$name([[:space:]]|\$)" /etc/hosts && grep -qsE '^(search|domain) +[^. ]' /etc/resolv.conf; then
  begin resolved
  timeout 1 getent hosts "$name"
fi
exit 0
