#!/bin/sh
# Follows readiness.sh. Fails while nothing but Keepalived itself keeps this node from a VIP. $1 is how often to look.
# shellcheck disable=SC2154
settled_survey "$1"
has stuck dead || exit 0
printf '%s\n' "$found" | awk '/^(stuck|dead) / { print "Keepalived does not stand by for " $2 ". See: journalctl -u keepalived" }'
exit 1
