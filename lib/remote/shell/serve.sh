#!/bin/sh
# The privileged shell: runs one request after another, with as few processes as it can.
# A request is a line "SCRIPT_BYTES PAYLOAD_BYTES", the script, then the payload, which is the script's standard input.
# A reply ends with a marker line on both output streams.
marker=$1
lease_seconds=$2
lease_file=$3

LC_ALL=C
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export LC_ALL PATH
unset LANGUAGE
umask 077
cd / || exit
watchdog=
waits=0

# sshd takes hours to notice a cut link, so a shell that holds the lock is ended when its input stalls.
# The lease file is empty while a request runs, and otherwise holds the number of the wait.
watch_lease() {
  # A redirection of the call would keep copies, and with them the lock and the connection.
  exec </dev/null >/dev/null 2>&1 9>&-
  trap 'kill $!; exit' TERM
  tick=$(((lease_seconds + 9) / 10))
  stalled=0
  last=
  while [ "$stalled" -lt "$lease_seconds" ]; do
    sleep "$tick" &
    wait $!
    # Once the shell is gone, its number may be someone else's.
    read -r _ _ _ parent _ </proc/self/stat && [ "$parent" = $$ ] || exit
    read -r now <"$lease_file"
    if [ -n "$now" ] && [ "$now" = "$last" ]; then stalled=$((stalled + tick)); else stalled=0; fi
    last=$now
  done
  kill $$
}

# `read` takes a byte at a time, which beats starting head only for a short script. Half a script must never run.
read_script() {
  script=
  [ "$1" -lt 2000 ] || script=$(exec head -c $(($1 - 1)) 2>/dev/null 9>&-)
  while [ ${#script} -lt "$1" ] && IFS= read -r line; do
    script="$script$line
"
  done
  [ ${#script} -eq "$1" ]
}

# A payload may be large, or be read late. The rest of one that timed out must not be taken for a request.
read_payload() {
  if [ -n "$watchdog" ]; then timeout $((lease_seconds * 10)) head -c "$1"; else head -c "$1"; fi || kill $$
}

serve() {
  [ -z "$watchdog" ] || true >"$lease_file"
  if [ "$1" = lock ]; then
    # The lock lives on descriptor 9 of this very shell, so it ends with the connection.
    eval "$script" </dev/null || return
    echo 0 >"$lease_file" || { exec 9>&- && return 2; }
    watch_lease &
    watchdog=$!
  elif [ "$1" -eq 0 ]; then
    (eval "$script") </dev/null 9>&-
  else
    read_payload "$1" | (
      (eval "$script")
      status=$?
      cat >/dev/null
      exit "$status"
    ) 9>&-
  fi
}

while read -r script_bytes payload_bytes && read_script "$script_bytes"; do
  # A request without a script is a heartbeat.
  if [ -n "$script" ]; then
    serve "$payload_bytes"
    printf '\n%s %s\n' "$marker" "$?"
    printf '\n%s 0\n' "$marker" >&2
  fi
  [ -z "$watchdog" ] || echo $((waits += 1)) >"$lease_file" || break
done
[ -z "$watchdog" ] || kill "$watchdog"
