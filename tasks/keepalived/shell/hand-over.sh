#!/bin/sh
# Follows Keepalived's readiness.sh.
# "leave": a Keepalived that stops tells its peers, who take over at once, while HAProxy still answers here.
# "return": waits until this node could hold an address again, so that the next one may leave.
systemctl --quiet is-enabled keepalived 2>/dev/null || exit 0
if [ "$1" = leave ]; then exec systemctl stop keepalived; fi
systemctl start keepalived || exit
deadline=$(($(date +%s) + 60))
while settled_survey 1 && has offline unhealthy stuck dead && [ "$(date +%s)" -lt "$deadline" ]; do sleep 0.2; done
