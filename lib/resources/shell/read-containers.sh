#!/bin/sh
# While Docker runs: prints the units that take it along when they stop, then "LIVE-RESTORE RUNNING PAUSED" if it answers.
[ -e /run/docker.pid ] || [ -S /run/docker.sock ] || exit 0
# A question to its socket would start a Docker that is stopped.
systemctl --quiet is-active docker || exit 0
systemctl show --property Names,Requires,Requisite,BindsTo,PartOf --value docker | tr '\n' ' '
echo
# Root's own settings may point the client at another machine.
unset DOCKER_CONTEXT DOCKER_TLS DOCKER_TLS_VERIFY
timeout 60 docker --host unix:///run/docker.sock info \
  --format '{{if .ID}}{{.LiveRestoreEnabled}} {{.ContainersRunning}} {{.ContainersPaused}}{{end}}' 2>/dev/null || true
