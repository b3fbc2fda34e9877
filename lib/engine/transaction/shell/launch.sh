#!/bin/sh
# Runs a transaction as a unit of its own, so that it finishes or undoes itself when the connection dies.
# Prints its outcome.
folder=$1
copy=/run/provision-transaction.outcome
[ ! -e "$folder/outcome" ] || rm "$folder/outcome"
true >"$copy"
systemd-run --quiet --collect --service-type=oneshot --unit=provision-transaction /bin/sh "$folder/transaction.sh" "$2"
# systemd-run returns early when a package makes systemd execute itself again, or when the unit is being stopped.
exec 8>>/run/provision-transaction.lock
flock 8
if [ -s "$copy" ]; then
  cat "$copy" && true >"$copy"
elif [ -e "$folder/outcome" ] || [ -e "$folder/new.state.begun" ]; then
  cat "$folder/outcome"
else
  printf 'refused\n\036do start\n'
fi
