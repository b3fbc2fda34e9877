import { addressBytes, probe, shellScript } from '../../lib/task-api.ts';

export interface Port {
  protocol: 'tcp' | 'udp';
  port: number;
}

/** `address` is as /proc/net spells it. */
export type Socket = Port & { address: string };

export const readSockets = probe(shellScript('tasks/preflight/shell/read-sockets.sh'), (output): Socket[] =>
  [...output.matchAll(/^(tcp|udp) (\w+):(\w+)$/gm)].map(([, protocol, address = '', port = '']) => ({
    protocol: protocol as Port['protocol'],
    address,
    port: Number.parseInt(port, 16),
  })),
);

export function isBoundTo(socket: Socket, address: string): boolean {
  const bytes = Buffer.from(addressBytes(address));
  const mapped = bytes.length === 4 ? [Buffer.concat([Buffer.from('00000000000000000000ffff', 'hex'), bytes])] : [];
  // The kernel prints each four bytes as a number, in the processor's byte order.
  const spellings = [bytes, ...mapped].flatMap((each) => [each, Buffer.from(each).swap32()]);
  return spellings.some((each) => each.toString('hex') === socket.address.toLowerCase());
}

/** Whether something takes what is sent to that address and port. */
export function isListening(sockets: Socket[], address: string, { protocol, port }: Port): boolean {
  // The wildcard of IPv6 serves both families.
  const wildcards = address.includes(':') ? ['::'] : ['::', '0.0.0.0'];
  return sockets.some(
    (socket) =>
      socket.protocol === protocol &&
      socket.port === port &&
      [address, ...wildcards].some((each) => isBoundTo(socket, each)),
  );
}
