#!/bin/bash
# Usage: in-cgroup.sh CGROUP COMMAND...
set -eu
echo $$ >"$1/cgroup.procs"
shift
exec "$@"
