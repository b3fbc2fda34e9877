#!/bin/sh
# The privileged shell: runs one request after another and writes nothing to disk itself.
# A request is a 24-byte header ("SCRIPT_BYTES PAYLOAD_BYTES"), the script, then the payload, which is
# the script's standard input. A reply ends with a marker line on both output streams.
marker=$1
lease_seconds=$2

LC_ALL=C
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export LC_ALL PATH
unset LANGUAGE
umask 077
cd / || exit
locked=

# sshd takes hours to notice a cut link, so a shell that holds the lock ends when its input stalls.
read_bytes() {
  if [ -n "$locked" ]; then timeout "$2" head -c "$1"; else head -c "$1"; fi
}

while header=$(read_bytes 24 "$lease_seconds") && [ ${#header} -eq 24 ]; do
  # shellcheck disable=SC2086
  set -- $header
  [ "$1" -gt 0 ] || continue
  script=$(read_bytes "$1" "$lease_seconds")
  # head succeeds on a short read, and half a script must never run.
  [ ${#script} -eq "$1" ] || exit 1
  if [ "$2" = lock ]; then
    # The lock lives on descriptor 9 of this very shell, so it ends with the connection.
    eval "$script" </dev/null && locked=yes
  elif [ "$2" -eq 0 ]; then
    (eval "$script") </dev/null 9>&-
  else
    # A payload may be large, or be read late. The rest of one that timed out must not be taken for a request.
    { read_bytes "$2" "$((lease_seconds * 10))" || kill "$$"; } | (
      (eval "$script")
      status=$?
      cat >/dev/null
      exit "$status"
    ) 9>&-
  fi
  printf '\n%s %s\n' "$marker" "$?"
  printf '\n%s 0\n' "$marker" >&2
done
