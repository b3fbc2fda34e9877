#!/bin/sh
# Follows admin.sh in the scripts that look at servers. $1 is the map from routes to the spare backends that serve them.
spares=$1
shift

# await SECONDS COMMAND...
await() {
  deadline=$(($(date +%s) + $1))
  shift
  until "$@"; do
    [ "$(date +%s)" -le "$deadline" ] || return 1
    sleep 0.05
  done
}

# Sends the commands on standard input over one connection.
admin_all() {
  commands=$(cat)
  [ -z "$commands" ] || admin "$(printf 'prompt\n%s\nquit' "$commands")" 60
}

# Prints "BACKEND healthy|unknown|down|off SERVER WEIGHT RUNNING-BACKEND ADDRESS" for each server. The two backends
# differ where a spare one serves a route. A server that was not checked yet calls itself up.
servers() {
  { admin "show map $spares" && admin 'show stat -1 4 -1' 10; } | awk -F, '
    /^0x/ && NF == 1 { split($0, entry, " "); route[entry[3]] = entry[2] }
    # The effective weight lags behind while a server is off.
    /^# pxname/ { weight = 19; for (i = 1; i <= NF; i++) if ($i == "uweight") weight = i }
    !/^#/ && NF > 37 {
      health = $18 == "no check" || ($18 ~ /^(UP|DRAIN)/ && $37 ~ /OK/) ? "healthy" : $18 ~ /^(UP|DRAIN)/ ? "unknown" : "down"
      if ($32 in checked) health = checked[$32]
      if ($18 ~ /^MAINT/) health = "off"
      if ($1 ~ /^provision:checks:/) checked[$1 "/" $2] = health
      else print ($1 in route ? route[$1] : $1), health, $2, $weight, $1, $74
    }'
}
