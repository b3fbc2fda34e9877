#!/bin/sh
# Passes while HAProxy answers. A hung process still counts as active to systemd.
admin 'show info' 0.9 | grep -q '^Pid:'
