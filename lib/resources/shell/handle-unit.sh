#!/bin/sh
# Precedes a handler's restart or reload: a unit that is stopped stays stopped.
# The mark in the transaction's folder lets a rollback revive a unit that the change has brought down.
mark="handled.$1"
[ -e "$mark" ] || [ "$(systemctl show --property ActiveState --value -- "$1")" != inactive ] || exit 0
: >"$mark"
