#!/bin/sh
# Reloads, restarts or only confirms HAProxy. `systemctl reload` exits 0 even when the new worker did not start, so
# this waits for that worker, its listeners, and a healthy server in each backend that had one.
# shellcheck disable=SC2154
verb=$1
unit=$2
config=$3
since=$(date +%s)

fail() {
  echo "$1"
  journalctl --quiet --no-pager --output cat --since "@$since" --unit "$unit" 2>/dev/null | grep -E 'ALERT|DOWN|ailed' | tail -n 8
  exit 1
}

# await SECONDS COMMAND...
await() {
  deadline=$(($(date +%s) + $1))
  shift
  until "$@"; do
    [ "$(date +%s)" -le "$deadline" ] || return 1
    sleep 0.05
  done
}

worker() {
  admin 'show info' | sed -n 's/^Pid: //p'
}

has_new_worker() {
  new_worker=$(worker)
  [ -n "$new_worker" ] && [ "$new_worker" != "$old_worker" ]
}

# Prints "BACKEND healthy|unknown|down" for each server. One that was not checked yet calls itself up.
servers() {
  admin 'show stat -1 4 -1' | awk -F, '!/^#/ && NF > 37 {
    print $1, ($18 == "no check" || ($18 ~ /^(UP|DRAIN)/ && $37 ~ /OK/) ? "healthy" : $18 ~ /^UP/ ? "unknown" : "down") }'
}

# Sets $lost to the backends that had a healthy server and have none now. Fails while checks are outstanding.
checks_have_settled() {
  now=$(servers)
  lost=
  outstanding=
  for backend in $had_servers; do
    if printf '%s\n' "$now" | grep -qxF "$backend healthy"; then continue; fi
    if printf '%s\n' "$now" | grep -qxF "$backend unknown"; then outstanding=yes; fi
    if admin 'show backend' | grep -qxF "$backend"; then lost="$lost $backend"; fi
  done
  [ -z "$outstanding" ]
}

old_worker=
had_servers=
if [ "$verb" != confirm ]; then
  old_worker=$(worker)
  had_servers=$(servers | sed -n 's/ healthy$//p' | sort -u)
  # After a failed attempt the unit may be down, and a rollback must bring it up again.
  systemctl --quiet is-active "$unit" || verb=restart
  systemctl reset-failed "$unit" 2>/dev/null
  systemctl --quiet "$verb" "$unit" || fail "$unit did not $verb:"
fi

# Someone else's configuration, back after a rollback or a removal, has no admin socket of ours.
if ! grep -qF "$socket" "$config"; then
  sleep 0.5
  systemctl --quiet is-active "$unit" || fail "$unit is not running:"
  exit 0
fi

await 10 has_new_worker || fail "No new HAProxy worker answered on $socket:"
sed -n 's/^[[:space:]]*bind[[:space:]][^[:space:]]*:\([0-9][0-9]*\)\([[:space:]].*\)\{0,1\}$/\1/p' "$config" | sort -u | while read -r port; do
  [ -n "$(ss -Hltn "sport = :$port")" ] || fail "Nothing listens on port $port:"
done || exit
await 15 checks_have_settled
[ -z "$lost" ] || fail "These had healthy servers before the change and have none now:$lost"
