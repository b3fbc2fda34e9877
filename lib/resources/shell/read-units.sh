#!/bin/sh
# Prints a paragraph for each unit in "$@".
exec systemctl show --property ActiveState,LoadState -- "$@"
