#!/bin/sh
# Follows raw-socket.sh. listen.sh FOLDER SECONDS "ID tcp|udp ADDRESS:PORT"... "ID raw PROTOCOL ADDRESS OPTIONS"...
# Starts the listeners. Prints "ID ready" for each, or "ID" and why it did not start. They end, and take the folder with
# them, when the folder goes, when this login ends, or after SECONDS, whichever comes first.
folder=$1
seconds=$2
shift 2
set -f

listen() {
  export SYSTEMD_LOG_TARGET=console SYSTEMD_LOG_LEVEL=info
  # shellcheck disable=SC2016
  case $2 in
    tcp) exec timeout "$seconds" systemd-socket-activate --accept --listen "$3" true ;;
    udp)
      exec timeout "$seconds" systemd-socket-activate --datagram --listen "$3" \
        sh -c 'exec grep -ao --line-buffered "provision-preflight-[0-9a-z-]*;" <&3'
      ;;
    raw) raw_socket "$seconds" receive "$3" "$4" "$5" ;;
  esac
}

supervise() {
  # shellcheck disable=SC2086
  trap 'kill $listeners; rm -rf "$folder"' EXIT
  trap exit HUP INT TERM
  # Each has a time limit of its own, in case this shell is killed.
  listeners=
  for listener in "$@"; do
    # shellcheck disable=SC2086
    { (listen $listener) & } >"$folder/${listener%% *}" 2>&1
    listeners="$listeners $!"
  done
  ticks=$((seconds * 10))
  while [ -d "$folder" ] && [ -d "/proc/$login" ] && [ $((ticks -= 1)) -gt 0 ]; do sleep 0.1; done
}

read -r _ _ _ _ _ login _ </proc/self/stat
# The leader of the session may be outside this container, or gone. Then there is no login to watch.
[ -d "/proc/$login" ] || login=self
if ! said=$(mkdir "$folder" 2>&1); then
  for listener in "$@"; do echo "${listener%% *} $said"; done
  exit 0
fi
# All of them inherit this lock, so collect.sh can wait for the last to end.
exec 5>"$folder/lock"
flock 5
# A redirection of the call would keep copies, and with them the connection.
(
  exec </dev/null >/dev/null 2>&1
  supervise "$@"
) &

tries=100
for listener in "$@"; do
  log=$folder/${listener%% *}
  # The first line is "Listening", or an error.
  until [ -s "$log" ] || [ $((tries -= 1)) -le 0 ]; do sleep 0.05; done
  if grep -qs ^Listening "$log"; then said=ready; else said=$(tail -n 1 "$log" 2>&1); fi
  echo "${listener%% *} ${said:-it took too long}"
done
