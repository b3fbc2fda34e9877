#!/bin/sh
# Brings the running worker's routes and their servers to what the configuration in $1 and the map in $2 say, and reads
# them back. Exits 3, before any traffic has moved, when a route would lose its last healthy server.
#
# The commands are worked out here and not by the controller, because they are the difference between two things that
# only the node knows when this runs: the files, which an undo or a rollback may have replaced, and the running worker,
# which an earlier attempt may have changed half-way. Saved plans vouch for this text, comments aside.
# shellcheck disable=SC2154
config=$1
routes=$2

# pending STAGE: compares the files with the worker, and prints for that stage:
#   prepare    commands that move no traffic: take spare backends, add servers at weight 0
#   unchecked  the servers that have not had their first health check
#   lost       the routes that would be left without a healthy server
#   open       commands that send traffic to new servers and routes
#   close      commands that take traffic from old ones
#   all        every command, and what no command can change
# The first block of rules reads what is wanted from the files, and the second what runs.
pending() {
  {
    admin 'show backend' 10 | sed 's/^/backend /'
    admin "show map $spares" | sed 's/^/spare /'
    admin "show map $routes" 10 | sed 's/^/entry /'
    servers | sed 's/^/server /'
  } | awk -v stage="$1" -v spares="$spares" -v routes="$routes" '
    function emit(when, command) { if (stage == when || stage == "all") print command }
    function spare_for(route,  part, pool, number) {
      split(route, part, ":")
      pool = part[1] ":" part[2] ":"
      for (number = 1; (pool number) in taken; number++) ;
      taken[pool number]
      emit("prepare", "add map " spares " " route " " pool number)
      return pool number
    }

    FILENAME == ARGV[1] && $1 == "defaults" { backend = ""; shared = "" }
    FILENAME == ARGV[1] && $1 == "backend" { backend = $2; options[backend] = shared }
    FILENAME == ARGV[1] && $1 == "default-server" {
      $1 = ""
      if (backend == "") shared = $0; else options[backend] = options[backend] $0
    }
    FILENAME == ARGV[1] && backend ~ /^(https?|tcp):.*:.*:/ {
      if ($1 == "backend") backends[++backend_count] = backend
      if ($1 == "cookie") sticky[backend]
      if ($1 == "server") {
        key = backend SUBSEP $2
        wanted[++server_count] = key; address[key] = $3; weight[key] = $5; drained[key] = / # drained$/
      }
    }
    FILENAME == ARGV[2] && !/^#/ && NF == 2 { target[$1] = $2 }
    FILENAME == ARGV[1] || FILENAME == ARGV[2] { next }

    $1 == "backend" { running[$2] = $2 }
    $1 == "spare" && $3 ~ /:/ { running[$3] = $4; taken[$4] }
    $1 == "entry" && NF == 4 { live_target[$3] = $4 }
    $1 == "server" && $2 ~ /^(https?|tcp):/ {
      key = $2 SUBSEP $4
      health[key] = $3; live_weight[key] = $5; live_address[key] = $7
      if ($3 == "healthy" && $5 > 0) was_served[$2]
    }

    END {
      # The servers that are wanted. A route without a backend in this worker gets a spare one.
      for (i = 1; i <= backend_count; i++) if (!(backends[i] in running)) running[backends[i]] = spare_for(backends[i])
      for (i = 1; i <= server_count; i++) {
        key = wanted[i]; split(key, part, SUBSEP); backend = part[1]; server = running[backend] "/" part[2]
        has_servers[backend]
        if (!(key in health)) {
          emit("prepare", "add server " server " " address[key] options[backend] " check weight 0")
          emit("prepare", "enable health " server)
          if (backend in sticky) emit("prepare", "enable dynamic-cookie backend " running[backend])
          health[key] = "off"; live_weight[key] = 0
        } else if (live_address[key] != address[key]) emit("verify", server " has another address")
        if (health[key] == "off" && !drained[key]) emit("prepare", "set server " server " state ready")
        if (health[key] == "unknown" && stage == "unchecked") print server
        if (health[key] == "healthy") stays_served[backend]
        if (live_weight[key] != weight[key]) emit(weight[key] > 0 ? "open" : "close", "set weight " server " " weight[key])
        if (health[key] != "off" && drained[key]) emit("close", "set server " server " state maint")
      }
      # The map of routes.
      for (key in target) {
        backend = target[key]
        had_healthy = backend in was_served || (key in live_target && live_target[key] in was_served)
        if (stage == "lost" && had_healthy && backend in has_servers && !(backend in stays_served)) print backend
        if (!(key in live_target)) emit("open", "add map " routes " " escaped(key) " " target[key])
        else if (live_target[key] != target[key]) emit("open", "set map " routes " " escaped(key) " " target[key])
      }
      for (key in live_target) if (!(key in target)) emit("close", "del map " routes " " escaped(key))
      # Servers that are no longer wanted stay, switched off, until the next reload.
      for (key in health) if (!(key in address) && (health[key] != "off" || live_weight[key] != 0)) {
        split(key, part, SUBSEP); server = running[part[1]] "/" part[2]
        emit("close", "set server " server " state maint")
        emit("close", "set weight " server " 0")
      }
    }
    function escaped(text) { gsub(/;/, "\\;", text); return text }' "$config" "$routes" -
}

are_checked() {
  [ -z "$(pending unchecked)" ]
}

[ -f "$spares" ] && admin "show map $spares" | cut -d ' ' -f 2- | grep -qxF -- "$(cat "$spares")" || exit 1
# New servers start at weight 0, and get traffic only after their first check.
pending prepare | admin_all >/dev/null
[ -z "$(pending prepare)" ] || exit 1
await 15 are_checked
lost=$(pending lost | sort -u | head -n 20 | tr '\n' ' ')
if [ -n "$lost" ]; then
  echo "These have healthy servers now and would have none after the change: $lost"
  exit 3
fi
pending open | admin_all >/dev/null
pending close | admin_all >/dev/null
[ -z "$(pending all)" ]
