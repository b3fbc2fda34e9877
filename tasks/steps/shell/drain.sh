#!/bin/sh
# On a balancer: "drain NODE RESUME SECONDS ADDRESS LEASE" or "resume NODE RESUME SECONDS".
# RESUME is the script that sets the node's weight back to what the operators have chosen.
verb=$1
node=$2
resume=$3
deadline=$(($(date +%s) + $4))
unit=provision-resume-$node
was_up=/run/$unit

# Prints "BACKEND SERVER WEIGHT" for each healthy server.
healthy() {
  admin 'show stat -1 4 -1' | awk -F, '$1 !~ /^provision:/ && $18 ~ /^(UP|DRAIN|no check)/ { print $1, $2, $19 }'
}

own_backends() {
  healthy | awk -v node="$node" '$2 "" == node { print $1 }'
}

connections() {
  ss -Htnp state established dst "$1" | awk '/"haproxy"/ { print $3 }'
}

has_time() {
  [ "$(date +%s)" -lt "$deadline" ] && sleep 0.2
}

servers=$(admin 'show stat -1 4 -1')
[ -n "$servers" ] || exit 0
systemctl --quiet stop "$unit.timer" 2>/dev/null

if [ "$verb" = resume ]; then
  [ -e "$was_up" ] || exit 0
  while missing=$(grep -vxF -e "$(own_backends)" "$was_up") && has_time; do :; done
  rm -f "$was_up"
  sh -c "$resume" || exit
  [ -z "$missing" ] || echo "$node is not healthy again behind: $missing"
  [ -z "$missing" ]
  exit
fi

for backend in $(healthy | awk -v node="$node" '$2 "" == node && $3 > 0 { print $1 }'); do
  # Where it is the only server there is, no order of reboots could keep the frontend up.
  [ "$(printf '%s\n' "$servers" | awk -F, -v name="$backend" '$1 == name' | wc -l)" -gt 1 ] || continue
  if [ "$(healthy | awk -v name="$backend" '$1 == name && $3 > 0' | wc -l)" -eq 1 ]; then
    echo "$node is the last healthy server of the frontend \"$backend\"."
    exit 1
  fi
done
own_backends >"$was_up"
printf '%s\n' "$resume" >"$was_up.sh"
systemd-run --quiet --collect --unit="$unit" --on-active="$6" /bin/sh "$was_up.sh" || exit
for backend in $(printf '%s\n' "$servers" | awk -F, -v node="$node" '$2 "" == node { print $1 }'); do
  admin "set weight $backend/$node 0" >/dev/null
done
# Only the connections of the first look count, since health checks come and go.
open=$(connections "$5")
while [ -n "$open" ] && has_time; do
  open=$(connections "$5" | grep -xF -e "$open")
done
exit 0
