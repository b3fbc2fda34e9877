#!/bin/sh
# Becomes a command that reads no input, and ends its process group when the input closes.
# So the connection to a jump host cannot outlive provision, however that ends.
exec 3<&0
(
  cat <&3
  kill -TERM "-$$"
) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-
