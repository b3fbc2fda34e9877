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

worker() {
  admin 'show info' | sed -n 's/^Pid: //p'
}

has_new_worker() {
  new_worker=$(worker)
  [ -n "$new_worker" ] && [ "$new_worker" != "$old_worker" ]
}

# A drained server passes its checks, but keeps no frontend alive. A route may have weight 0 on purpose.
takers() {
  servers | awk '$4 == 0 && $1 !~ /^(https?|tcp):/ { $2 = "off" } { print }'
}

# Sets $lost to the backends that had a healthy server and have none now. Fails while checks are outstanding.
# A route may be left without servers on purpose.
checks_have_settled() {
  verdicts=$({ printf '%s\n' "$had_servers" | sed 's/$/ had/' && admin 'show backend' 10 | sed 's/$/ exists/' && takers; } | awk '
    { seen[$1, $2] }
    NF > 2 { seen[$1, "servers"] }
    $2 == "had" { backends[++count] = $1 }
    END {
      for (i = 1; i <= count; i++) {
        name = backends[i]
        if ((name, "healthy") in seen || !((name, "exists") in seen)) continue
        if (name !~ /^(https?|tcp):/ || (name, "servers") in seen) print name, ((name, "unknown") in seen ? "outstanding" : "down")
      }
    }')
  lost=$(printf '%s' "$verdicts" | awk 'NR <= 20 { printf " %s", $1 }')
  ! printf '%s\n' "$verdicts" | grep -q ' outstanding$'
}

old_worker=
had_servers=
if [ "$verb" != confirm ]; then
  old_worker=$(worker)
  had_servers=$(takers | awk '$2 == "healthy" { print $1 }' | sort -u)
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
first=${lost# }
first=${first%% *}
case $first in
  *:*) remedy="Check the servers of that route, and their port." ;;
  *) remedy="Check to, targetPort and proxyProtocol under loadBalancer.frontends.$first. If the servers answer, correct loadBalancer.frontends.$first.check." ;;
esac
[ -z "$lost" ] || fail "These had healthy servers before the change and have none now:$lost
$remedy"
