import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { scratchFolder } from '../../support/scratch.ts';

/** Gives the inventory with each node behind a relay on loopback that adds a round trip. Not all kernels have netem. */
export async function withDelay(inventory, roundTripMs) {
  const relayOf = (address) => address.replace('192.0.2.', '127.0.1.');
  for (const { address } of inventory.nodes) {
    // The first wait stands for the TCP handshake, which loopback answers at once.
    const server = createServer({ noDelay: true }, (client) =>
      setTimeout(() => {
        const node = connect({ host: address, port: 22, noDelay: true });
        pipeLate(client, node, roundTripMs / 2);
        pipeLate(node, client, roundTripMs / 2);
      }, roundTripMs * 1.5),
    );
    await once(server.listen(22, relayOf(address)).unref(), 'listening');
  }
  const known = readFileSync(inventory.ssh.knownHosts, 'utf8').replaceAll('192.0.2.', '127.0.1.');
  return {
    ...inventory,
    ssh: { ...inventory.ssh, knownHosts: `${scratchFolder({ known })}/known` },
    nodes: inventory.nodes.map((node) => ({ ...node, ssh: { host: relayOf(node.address) } })),
  };
}

function pipeLate(from, to, milliseconds) {
  from.on('data', (chunk) => setTimeout(() => to.write(chunk), milliseconds));
  from.on('close', () => setTimeout(() => to.end(), milliseconds));
  from.on('error', () => {});
}
