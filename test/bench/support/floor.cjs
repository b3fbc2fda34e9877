// The floor that SSH sets: log in to every node at once, and run one command with sudo.
const { readFileSync } = require('node:fs');
const { Client } = require('ssh2');

const [identityFile, ...hosts] = process.argv.slice(2);
const privateKey = readFileSync(identityFile);

for (const host of hosts) {
  const client = new Client();
  client.on('ready', () =>
    client.exec('sudo -n true', (error, channel) => {
      if (error) throw error;
      channel.on('close', (status) => {
        process.exitCode ||= status;
        client.end();
      });
      channel.resume().stderr.resume();
    }),
  );
  client.connect({ host, username: 'ops', privateKey }).setNoDelay(true);
}
