#!/bin/sh
# end-connections.sh SECONDS FILTER: gives the established connections that the ss filter matches that long, then ends
# them. Later ones are left alone: they are being answered with 503.
# shellcheck disable=SC2034
deadline=$(($(date +%s) + $1))
filter=$2

# Prints "LOCAL PEER" for each.
established() {
  ss -Htn state established "$filter" | awk '{ print $3, $4 }'
}

remaining() {
  { printf '%s\n' "$old" && established; } | sort | uniq -d
}

old=$(established)
while [ -n "$(remaining)" ] && [ "$(date +%s)" -le "$deadline" ]; do sleep 0.2; done
[ -n "$(remaining)" ] || exit 0

# The kernel can end them in old workers too, if it was built with INET_DIAG_DESTROY.
remaining | while read -r own peer; do ss -HK state established "src $own and dst $peer" >/dev/null 2>&1; done

peers=$(remaining | cut -d ' ' -f 2 | tr -d '[]')
# shutdown_sessions PREFIX: in the worker that the prefix selects.
shutdown_sessions() {
  admin "$1 show sess" | while read -r id _ source _; do
    if printf '%s\n' "$peers" | grep -qxF -- "$(printf '%s\n' "${source#src=}" | tr -d '[]')"; then admin "$1 shutdown session ${id%:}"; fi
  done >/dev/null
}
if [ -n "$peers" ]; then
  shutdown_sessions ''
  socket=/run/haproxy-master.sock
  for worker in $(admin 'show proc' | awk '$2 == "worker" { print $1 }'); do shutdown_sessions "@!$worker"; done
  sleep 0.2
fi
left=$(remaining | wc -l)
[ "$left" -eq 0 ] || echo "$left business connections are still open."
[ "$left" -eq 0 ]
