#!/bin/sh
# Runs a command that can write to this machine's disk only in /tmp. Runs in a mount namespace of its own.
# Usage: read-only.sh COMMAND...
set -eu
mount --bind /tmp /tmp
mount -o remount,bind,ro /
exec "$@"
