#!/bin/sh
# Follows network.sh. Asks Keepalived itself for the state of its instances.
# shellcheck disable=SC2034,SC2154

# Sets $unit_state and $main_pid.
read_unit() {
  unit_state=
  main_pid=0
  for property in $(systemctl show --property ActiveState,MainPID keepalived); do
    case $property in
      ActiveState=*) unit_state=${property#*=} ;;
      MainPID=*) main_pid=${property#*=} ;;
    esac
  done
}

# Prints "answered", then "VIP STATE MASTER" for each address. STATE is DEAF where the instance has no socket. Prints
# "hung" when Keepalived does not take the signal, and nothing when its answer cannot be had.
read_instances() (
  # Readers go one at a time, since they share the one file that Keepalived writes. It holds the passwords, so it must not stay.
  exec 7<"$config"
  flock -w 5 7 || exit 0
  # Told directly, the VRRP process is the only one that writes a file.
  pids=$main_pid
  children=/proc/$main_pid/task/$main_pid/children
  [ ! -r "$children" ] || read -r pids <"$children"
  pid=${pids%% *}
  [ "${pid:-0}" -gt 0 ] || exit 0
  [ "$pid" = "${pids% }" ] || pid=$main_pid
  if grep -qs '^State:.[Tt]' "/proc/$pid/status"; then echo hung && exit; fi
  folder=$(sed -zn 's/^TMPDIR=//p' "/proc/$main_pid/environ" | tr -d '\0')
  dump=/proc/$pid/root${folder:-/tmp}/keepalived.data
  rm -f "$dump"
  kill -USR1 "$pid" || exit 0
  tries=100
  # Anyone may create a file there.
  until [ -f "$dump" ] && [ "$(stat -c %u%F "$dump")" = '0regular file' ] && grep -q '< Interfaces >' "$dump"; do
    if [ $((tries -= 1)) -eq 0 ]; then
      ! grep -qsE '^ShdPnd:.*[2367abef]..$' "/proc/$pid/status" || echo hung
      exit 0
    fi
    sleep 0.02
  done
  awk '
    function finish(  vip) { for (vip in vips) { print vip, state, master; delete vips[vip] } }
    BEGIN { print "answered" }
    /^ VRRP Instance = / || /^-+</ { finish(); is_instance = /Instance/; is_list = 0; master = "-" }
    !is_instance { next }
    /^   State = / { state = $3 }
    /^   Master router = / && $4 ~ /[.:]/ { master = $4 }
    /^   fd_in -1/ && state != "FAULT" { state = "DEAF" }
    /^   [^ ]/ { is_list = /Virtual IP/ }
    /^     / && is_list { sub(/\/.*/, "", $1); vips[$1] }' "$dump"
  rm -f "$dump"
) 2>/dev/null
