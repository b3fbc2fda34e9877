#!/bin/sh
# Prints the proxy variables of the running container runtimes, whoever set them, as shell assignments.
for pid in $(systemctl show --property MainPID --value containerd crio docker k3s k3s-agent rke2-server rke2-agent); do
  [ "$pid" = 0 ] || tr '\0' '\n' <"/proc/$pid/environ"
done | sed -nE "s/'/'\\\\''/g; s/^((https?|no)_proxy)=(.+)/\\L\\1\\E='\\3'/Ip"
