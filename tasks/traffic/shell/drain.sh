#!/bin/sh
# On a balancer, after drain-server.sh and connections.sh: "drain RESUME SECONDS KEEP LEASE" or "resume RESUME SECONDS".
# RESUME is the script that sets the node's servers back to what the operators have chosen, and KEEP is keep-drained.sh.
# shellcheck disable=SC2154
verb=$1
resume=$2
deadline=$(($(date +%s) + $3))
unit=provision-resume-$node
was_up=/run/$unit
keeper=provision-drain-$node
stop_keeper="systemctl --quiet stop $keeper.service 2>/dev/null; rm -f /run/$keeper.sh"

# Prints "BACKEND HEALTH ADDRESS" for each of the node's servers that was healthy before the drain, and is not now.
not_healthy() {
  servers_by_owner | awk '
    FILENAME == ARGV[1] { was_up[$1, $2]; next }
    ($3, $5) in was_up && $4 != "healthy" { print $3, $4, $8 }' "$was_up" -
}

# Prints the backends in which the node is not back. HAProxy checks no server that is off, so this tries its port.
not_back() {
  waiting=$(not_healthy)
  printf '%s\n' "$waiting" | awk 'NF && $2 != "off" { print $1 }'
  printf '%s\n' "$waiting" | awk '$2 == "off" && !seen[$3]++ { print $1, $3 }' | while read -r backend address; do
    case $address in \[*) kind=TCP6 ;; *) kind=TCP4 ;; esac
    socat -u /dev/null "$kind:$address,connect-timeout=1" 2>/dev/null || echo "$backend"
  done
}

await_return() {
  while missing=$(not_back) && [ -n "$missing" ] && [ "$(date +%s)" -lt "$deadline" ]; do sleep 0.2; done
}

sh -c "$stop_keeper"
[ -n "$(admin 'show info')" ] || exit 0

if [ "$verb" = resume ]; then
  [ -e "$was_up" ] || exit 0
  await_return
  sh -c "$resume" || exit
  # Only now, since this script may not live to see its end either.
  systemctl --quiet stop "$unit.timer" 2>/dev/null
  # The next node's drain counts on these servers.
  [ ! -e "$was_up" ] || await_return
  rm -f "$was_up" "$was_up.sh"
  [ -z "$missing" ] || echo "$node is not healthy again behind: $missing"
  [ -z "$missing" ]
  exit
fi

lock_drains || exit
# Where it has the only servers there are, no order of reboots could keep the frontend up. It serves for as long as it
# can, since the hooks may need it: kubectl reaches a single API server through the VIP.
refuse_last_server spared || exit
systemctl --quiet stop "$unit.timer" "$unit.service" 2>/dev/null
# Added to, since an earlier drain that nobody ended has switched servers off.
servers_by_owner | awk '$1 == "own" && ($4 == "healthy" || $4 == "unknown") { print $3, $5 }' >>"$was_up"
printf '%s\n' "$stop_keeper" "rm -f $was_up $was_up.sh" "$resume" >"$was_up.sh"
printf '%s\n' "$4" >"/run/$keeper.sh"
systemd-run --quiet --collect --unit="$unit" --on-active="$5" --timer-property=AccuracySec=1s /bin/sh "$was_up.sh" || exit
systemd-run --quiet --collect --unit="$keeper.service" /bin/sh "/run/$keeper.sh" || exit
switch_servers 1 spared || { echo "HAProxy did not take $node out of its backends." && exit 1; }
unlock_drains
spare_only_servers
await_connections "$3" || true
