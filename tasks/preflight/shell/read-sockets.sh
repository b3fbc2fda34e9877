#!/bin/sh
# Prints "tcp|udp ADDRESS:PORT", in the kernel's hexadecimal, for each socket that waits for peers.
for table in tcp tcp6 udp udp6; do
  [ -e "/proc/net/$table" ] || continue
  awk -v protocol="${table%6}" '$4 == (protocol == "tcp" ? "0A" : "07") { print protocol, $2 }' "/proc/net/$table"
done
