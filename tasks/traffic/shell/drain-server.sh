#!/bin/sh
# Follows servers.sh in the scripts that take the node in $1 out of the traffic or back in. $2 is the configuration.
node=$1
config=$2

# Looking for another healthy server and switching are one step, or two drains could each count on the other's server.
lock_drains() {
  exec 6>>/run/provision-drain.lock && flock -w 60 6
}

unlock_drains() {
  exec 6>&-
}

# As `servers`, after two more words: "own" or "other", and "route" or "plain". A route calls its servers NODE:PORT.
servers_by_owner() {
  servers | awk -v node="$node" '{
    name = $3
    is_route = $1 ~ /^(https?|tcp):/
    if (is_route) sub(/:[0-9]+$/, "", name)
    print (name "" == node ? "own" : "other"), (is_route ? "route" : "plain"), $0
  }'
}

# refuse_last_server [spared]: fails where only this node serves. "spared" leaves out what has no other node's servers.
refuse_last_server() {
  servers_by_owner | awk -v node="$node" -v spared="$1" '
    $4 != "down" && $4 != "off" && $6 > 0 { serves[$1, $3]; if ($1 == "own") own[++count] = $3 }
    $1 == "other" && ($2 == "plain" || $6 > 0) { shared[$3] }
    END {
      for (i = 1; i <= count; i++) {
        if (("other", own[i]) in serves || (spared && !(own[i] in shared))) continue
        is_route = split(own[i], part, ":") == 4
        print node " is the last healthy server of the " (is_route ? "route \"" part[3] "/" part[4] "@" part[2] : "frontend \"" own[i]) "\"."
        exit 1
      }
    }'
}

# own_servers shared|only: the lines of `servers_by_owner` for the node, from backends with or without another's server.
own_servers() {
  servers_by_owner | awk -v wanted="$1" '
    $1 == "own" { lines[++count] = $0; backends[count] = $3 }
    $1 == "other" && ($2 == "plain" || $6 > 0) { shared[$3] }
    END { for (i = 1; i <= count; i++) if ((backends[i] in shared) == (wanted == "shared")) print lines[i] }'
}

# Narrows the filter of connections.sh, since a backend keeps its only server during a reboot.
spare_only_servers() {
  for port in $(own_servers only | awk '{ sub(/.*:/, "", $8); print $8 }' | sort -u); do
    filter="$filter and dport != :$port"
  done
}

# A route's server is switched off, since at weight 0 it would keep the clients that hold its cookie.
switch_commands() {
  if [ "${2:-}" = spared ]; then own_servers shared; else servers_by_owner; fi | awk -v drained="$1" '
    FILENAME == ARGV[1] {
      if ($1 == "backend") backend = $2
      if ($1 == "server") configured[backend, $2]
      next
    }
    $1 != "own" { next }
    $2 == "plain" && $6 != 1 - drained { print "set weight", $7 "/" $5, 1 - drained }
    $2 == "route" && ($3, $5) in configured && ($4 == "off") != drained {
      print "set server", $7 "/" $5, "state", (drained ? "maint" : "ready")
    }' "$config" -
}

# switch_servers 1|0 [spared]: drains the node in every backend or resumes it, and reads that back. "spared" leaves it
# in those that have no other node's servers.
switch_servers() {
  switch_commands "$@" | admin_all >/dev/null
  [ -z "$(switch_commands "$@")" ] && [ -n "$(admin 'show info')" ]
}
