#!/bin/sh
# On a balancer, after drain-server.sh and connections.sh. A reboot would leave the node's connections hanging, so this
# closes them, and their clients go to another server at once.
[ -n "$(admin 'show info')" ] || exit 0
spare_only_servers
own_servers shared | awk '{ print "shutdown sessions server", $7 "/" $5 }' | admin_all >/dev/null
# Those of old workers are left to the kernel.
established | while read -r own peer; do ss -HK state established "src $own and dst $peer" >/dev/null 2>&1; done
exit 0
