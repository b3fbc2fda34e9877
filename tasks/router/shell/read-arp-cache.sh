#!/bin/sh
# Prints each threshold of the ARP cache that can be set.
for threshold in /proc/sys/net/ipv4/neigh/default/gc_thresh[123]; do
  [ ! -w "$threshold" ] || cat "$threshold"
done
