#!/bin/sh
# Prints a user's passwd entry, the primary group, and all groups.
getent passwd "$1" || exit 0
id -gn -- "$1"
id -Gn -- "$1"
exit 0
