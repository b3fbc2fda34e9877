#!/bin/sh
# Follows connections.sh. Gives the established connections $1 seconds, then ends them. Later ones are left alone: they
# are being answered with 503.
# shellcheck disable=SC2034
await_connections "$1" && exit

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
