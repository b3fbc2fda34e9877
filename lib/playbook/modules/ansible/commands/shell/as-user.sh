#!/bin/sh
# Runs a script as a user, with the surroundings that sudo would give it.
unset LC_ALL
export LANG=C.UTF-8 HOME=/root USER=root LOGNAME=root
umask 022
[ "$1" != root ] || { eval "$2"; exit; }
# In the environment, the script stays out of the process list.
# shellcheck disable=SC2016
PROVISION_SCRIPT=$2 exec runuser -u "$1" -- sh -c 'script=$PROVISION_SCRIPT; unset PROVISION_SCRIPT; eval "$script"'
