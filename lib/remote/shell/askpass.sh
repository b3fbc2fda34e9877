#!/bin/sh
# SSH_ASKPASS for the system's ssh. The question goes to provision over a private socket and the answer comes back
# the same way, so that no secret lies in a command line, an environment or a file.

# Notices and yes-or-no questions about keys have nobody to go to.
[ -z "${SSH_ASKPASS_PROMPT-}" ] || exit 1
exec "$PROVISION_NODE" -e '
  const socket = require("node:net").connect(process.env.PROVISION_ASKPASS);
  process.exitCode = 1;
  socket.on("error", () => {}).once("data", () => (process.exitCode = 0));
  socket.end(process.ppid + " " + process.argv[1]).pipe(process.stdout);
' -- "$1"
