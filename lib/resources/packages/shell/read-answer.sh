#!/bin/sh
# Prints debconf's paragraph of the question $1. Its own programs are slow to start, and hide passwords.
cat /var/cache/debconf/config.dat /var/cache/debconf/passwords.dat 2>/dev/null |
  awk -v name="Name: $1" '/^Name: / { wanted = $0 == name } wanted'
