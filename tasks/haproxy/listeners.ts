import { canonicalAddress, defineFact, field, isAddress, NodeError, probe, withPort } from '../../lib/task-api.ts';
import { collide } from './binds.ts';
import type { Bind } from './model.ts';

const { list, object, port, text } = field;

/** Who listens on which TCP port, HAProxy aside. */
export const listeners = defineFact({
  name: 'listeners',
  schema: list(object({ address: text(), port: port(), program: text() })),
  probe: probe('! command -v ss >/dev/null || ss -Hltnp', parseListeners),
  assume: () => [],
});

export function parseListeners(output: string): (Bind & { program: string })[] {
  return output.split('\n').flatMap((line) => {
    const [, host = '', number] = /^(.*):(\d+)$/.exec(line.split(/\s+/)[3] ?? '') ?? [];
    const address = host.replaceAll(/[[\]]|%.*|::ffff:(?=\d+\.)/g, '');
    const program = /users:\(\("([^"]*)"/.exec(line)?.[1] ?? 'the kernel';
    if (number === undefined || program === 'haproxy') return [];
    return [{ address: isAddress(address) ? canonicalAddress(address) : address, port: Number(number), program }];
  });
}

/** A failed bind makes the old worker refuse connections on every frontend for 2 s, so it must never be tried. */
export function refuseTakenPorts(binds: Bind[], taken: (Bind & { program: string })[]): void {
  for (const bind of binds) {
    const rival = taken.find((listener) => collide(bind, listener));
    if (!rival) continue;
    const [wanted, held] = [bind, rival].map(({ address, port: number }) => withPort(address, number));
    throw new NodeError(`HAProxy cannot bind ${wanted}: ${rival.program} listens on ${held}`, {
      remedy: `Give the frontend another port, or have ${rival.program} stop or bind only an address that HAProxy does not.`,
    });
  }
}
