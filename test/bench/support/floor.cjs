// The floor that SSH sets: log in to every node at once, and run one command with sudo.
const { readFileSync } = require('node:fs');
const { Client } = require('ssh2');

const privateKey = readFileSync(process.argv[2]);
const hosts = JSON.parse(process.argv[3]);
let running = hosts.length;

for (const { host, command } of hosts) {
  const client = new Client();
  client.on('ready', () =>
    client.exec(`sudo -n ${command}`, (error, channel) => {
      if (error) throw error;
      channel.resume().stderr.resume();
      // Like provision, it hangs up only at the end, so the nodes' work of logging out is not timed.
      channel.on('exit', (status) => {
        if (status !== 0 || --running === 0) process.exit(status ?? 1);
      });
    }),
  );
  client.connect({ host, username: 'ops', privateKey, readyTimeout: 120_000 }).setNoDelay(true);
}
