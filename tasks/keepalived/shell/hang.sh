#!/bin/sh
# Follows admin.sh and readiness.sh. Keepalived's check takes seconds, since it cannot tell a hung HAProxy from a busy one.
# The kernel can: an HAProxy that is busy, reloading or short of processor time has a thread that runs, or waits to.
# shellcheck disable=SC2154

# Its unit's own mark is 1, which is not ours to clear.
hung=2

# is_silent SECONDS: it lets us connect, and says nothing.
is_silent() {
  answer=$(admin 'show cli level' "$1")
  case $? in 0 | 124) [ -z "$answer" ] ;; *) false ;; esac
}

# Prints the state of each of HAProxy's threads, and how often it has run.
read_threads() {
  grep -lsx haproxy /proc/[0-9]*/comm | while read -r path; do
    grep -shE '^State|ctxt_switches' "${path%comm}"task/*/status
  done
}

stands_still() {
  threads=$(read_threads)
  case $threads in '' | *'(running)'*) return 1 ;; esac
  is_silent 0.2 && [ "$(read_threads)" = "$threads" ]
}

is_marked_hung() {
  is_set "$haproxy_down" && [ "$value" = "$hung" ]
}

watch_haproxy() {
  while sleep 0.25; do
    if is_silent 0.25; then
      if is_set "$haproxy_down" || ! stands_still; then continue; fi
      echo "$hung" >"$haproxy_down"
      echo 'HAProxy hangs, so this node gives up its VIPs.'
    elif [ -n "$answer" ] && is_marked_hung; then
      echo 0 >"$haproxy_down"
      echo 'HAProxy answers again.'
    fi
  done
}
