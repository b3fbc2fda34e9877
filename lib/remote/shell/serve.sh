#!/bin/sh
# The privileged shell: runs one request after another, with as few processes as it can.
# A request is a line "SCRIPT_BYTES PAYLOAD_BYTES SECONDS", the script, then the payload, which is the script's standard
# input. A reply ends with a marker line on both output streams.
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
renewals=0

# A shell that holds a lock is ended when its input stalls, since sshd takes hours to notice a cut link, and when a
# request outlasts its deadline. The lease file holds a number that changes with each renewal, and the seconds allowed.
watch_lease() {
  # A redirection of the call would keep copies, and with them the locks and the connection.
  exec </dev/null >/dev/null 2>&1 7>&- 9>&-
  trap '[ "${lease_file##*.}" != $$ ] || rm -f "$lease_file"' EXIT
  trap 'kill $!; exit' TERM
  tick=$(((lease_seconds + 9) / 10))
  stalled=0
  last=
  until [ "$stalled" -ge "${allowed:-$lease_seconds}" ]; do
    sleep "$tick" &
    wait $!
    # Once the shell is gone, its number may be someone else's.
    read -r _ _ _ parent _ </proc/self/stat && [ "$parent" = $$ ] || exit
    read -r now allowed <"$lease_file"
    if [ -n "$now" ] && [ "$now" = "$last" ]; then stalled=$((stalled + tick)); else stalled=0; fi
    last=$now
  done
  kill $$
}

renew_lease() {
  [ -z "$watchdog" ] || echo "$((renewals += 1)) $1" >"$lease_file"
}

# `read` takes a byte at a time, which beats starting head only for a short script. Half a script must never run.
read_script() {
  script=
  [ "$1" -lt 2000 ] || script=$(exec head -c $(($1 - 1)) 2>/dev/null 7>&- 9>&-)
  while [ ${#script} -lt "$1" ] && IFS= read -r line; do
    script="$script$line
"
  done
  [ ${#script} -eq "$1" ]
}

# A payload may be large, or be read late. The rest of one that timed out must not be taken for a request.
read_payload() {
  exec 7>&- 9>&-
  if [ -n "$watchdog" ]; then timeout $((lease_seconds * 10)) head -c "$1"; else head -c "$1"; fi || kill $$
}

serve() {
  renew_lease $(($2 + lease_seconds))
  if [ "$1" = lock ]; then
    # Locks live on descriptors 7 and 9 of this very shell, so they end with the connection.
    eval "$script" </dev/null || return
    [ -z "$watchdog" ] || return 0
    echo 0 >"$lease_file" || { exec 7>&- 9>&- && return 2; }
    watch_lease &
    watchdog=$!
  elif [ "$1" -eq 0 ]; then
    # On standard input, the script stays out of the process list.
    { exec 7>&- 9>&- && printf '{ :\n%s} </dev/null' "$script"; } | timeout -k 5 "$2" sh 7>&- 9>&-
  else
    read_payload "$1" | (
      exec 7>&- 9>&-
      (eval "$script")
      status=$?
      cat >/dev/null
      exit "$status"
    )
  fi
}

while read -r script_bytes payload_bytes seconds && read_script "$script_bytes"; do
  # A request without a script is a heartbeat.
  if [ -n "$script" ]; then
    serve "$payload_bytes" "$seconds"
    printf '\n%s %s\n' "$marker" "$?"
    printf '\n%s 0\n' "$marker" >&2
  fi
  renew_lease "$lease_seconds" || break
done
[ -z "$watchdog" ] || kill "$watchdog"
