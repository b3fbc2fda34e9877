#!/bin/sh
# STATE DELAY TIMEOUT PAUSE PATH HOST PORT CONNECT-TIMEOUT PATTERN [SS-FILTER...]
# Prints "met" or "timeout", and the seconds; then the text that has matched.
# shellcheck disable=SC2016
state=$1 pause=$4 path=$5 host=$6 port=$7 patience=$8 pattern=$9
start=$(date +%s)
deadline=$((start + $3)) limit=$(($3 + 1))
sleep "$2"
shift 9

is_there() {
  if [ -n "$path" ]; then
    [ -e "$path" ] && { [ -z "$pattern" ] || grep -zaqP -e "$pattern" -- "$path"; } || return
    [ -z "$pattern" ] || grep -zaoP -e "$pattern" -- "$path" | head -zn 1 | tr -d '\0'
  elif timeout "$patience" bash -c ': </dev/tcp/"$0"/"$1"' "$host" "$port"; then
    # A POSIX shell cannot open a connection by itself.
    [ -z "$pattern" ] || timeout "$limit" bash -c '
      exec </dev/tcp/"$0"/"$1" || exit
      while more=$(dd bs=4096 count=1 | tr -d "\0"; echo .) && [ "$more" != . ]; do
        said=$said${more%.}
        printf %s "$said" | grep -zaqP -e "$2" && printf %s "$said" && exit
      done
      exit 1' "$host" "$port" "$pattern"
  else
    return 1
  fi
}

is_met() {
  case $state in
    drained) open=$(ss -Htn "$@") && [ -z "$open" ] ;;
    absent | stopped) ! is_there ;;
    *) is_there ;;
  esac
}

verdict=met
until match=$(is_met "$@" 2>/dev/null); do
  [ "$(date +%s)" -lt "$deadline" ] || { verdict=timeout && break; }
  sleep "$pause"
done
printf '%s %s\n%s' "$verdict" $(($(date +%s) - start)) "$match"
