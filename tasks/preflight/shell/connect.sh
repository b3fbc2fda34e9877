#!/bin/sh
# connect.sh SECONDS "ID ADDRESS PORT"...: opens and closes a TCP connection for each. Prints "ID STATUS CAUSE".
# Without bash it prints nothing.
seconds=$1
shift
command -v bash >/dev/null || exit 0

connect() {
  # shellcheck disable=SC2016
  said=$(timeout "$seconds" bash --norc -c 'exec 3<>"/dev/tcp/$0/$1"' "$2" "$3" 2>&1)
  echo "$1 $? ${said##*: }"
}

started=0
for target in "$@"; do
  # shellcheck disable=SC2086
  connect $target &
  [ $((started += 1)) -lt 64 ] || { wait && started=0; }
done
wait
