#!/bin/sh
# "leave": a Keepalived that stops tells its peers, who take over at once, while HAProxy still answers here.
# "return": waits until this node could hold an address again, so that the next one may leave.
systemctl --quiet is-enabled keepalived 2>/dev/null || exit 0
if [ "$1" = leave ]; then exec systemctl stop keepalived; fi
systemctl start keepalived || exit
for check in /etc/keepalived/provision-check /usr/libexec/keepalived/provision-check; do
  [ -x "$check" ] || continue
  tries=0
  until "$check" || [ $((tries += 1)) -gt 120 ]; do sleep 0.5; done
done
# Keepalived needs a pass of its own check, which runs each second, before it leaves the fault state.
sleep 2
