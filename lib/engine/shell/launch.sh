#!/bin/sh
# Runs a transaction as a unit of its own, so that it finishes or undoes itself when the connection dies.
# Prints its outcome.
folder=$1
[ ! -e "$folder/outcome" ] || rm "$folder/outcome"
systemd-run --quiet --collect --service-type=oneshot --unit=provision-transaction /bin/sh "$folder/transaction.sh" "$2"
# systemd-run returns early when a package makes systemd execute itself again.
flock /run/provision-transaction.lock cat "$folder/outcome"
