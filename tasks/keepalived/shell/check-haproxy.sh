#!/bin/sh
# Passes while HAProxy answers. A hung process still counts as active to systemd.
admin 'show info' 2.5 | grep -q '^Pid:'
