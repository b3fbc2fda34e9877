import { execa } from 'execa';
import { waitFor } from '../harness/index.ts';
import { NAME } from '../harness/paths.ts';

const BALANCERS = ['lb-1', 'lb-2'];

const inNetworkOf = (name) => ['-n', `${NAME}-${name}`];

export async function holdersOf(ip, names = BALANCERS) {
  const outputs = await Promise.all(
    names.map((name) => execa('ip', [...inNetworkOf(name), '-o', 'addr', 'show', 'dev', 'eth0', 'to', ip])),
  );
  return names.filter((_, index) => outputs[index].stdout !== '');
}

/** Waits for exactly one holder, other than `except`, and gives its name. */
export function holderOf(ip, { names = BALANCERS, except = '' } = {}) {
  return waitFor(`one holder of ${ip}`, async () => {
    const holders = await holdersOf(ip, names);
    return holders.length === 1 && holders[0] !== except && holders[0];
  });
}

/**
 * Follows the kernel's address events while `work` runs. Gives its result, and for how long two nodes held `ip` at
 * once: a hand-over overlaps for a moment, and a split lasts at least three adverts.
 */
export async function watchHolders(ip, work, names = BALANCERS) {
  const monitors = names.map((name) =>
    execa('ip', [...inNetworkOf(name), '-o', '-ts', 'monitor', 'address'], { reject: false, timeout: 170_000 }),
  );
  const holders = new Set(await holdersOf(ip, names));
  const result = await work().finally(() => monitors.forEach((monitor) => monitor.kill()));
  const events = (await Promise.all(monitors)).flatMap(({ stdout }, index) =>
    [...stdout.matchAll(/^\[(\S+)\] (Deleted )?\d+: eth0\s+inet6? ([^/]+)/gm)]
      .filter((match) => match[3] === ip)
      .map(([, time, deleted]) => ({ name: names[index], at: Date.parse(time), isHeld: !deleted })),
  );
  let sharedMs = 0;
  let previous = 0;
  for (const { name, at, isHeld } of events.toSorted((a, b) => a.at - b.at)) {
    if (holders.size > 1) sharedMs += at - previous;
    holders[isHeld ? 'add' : 'delete'](name);
    previous = at;
  }
  return { result, wasSplit: holders.size > 1 || sharedMs > 300 };
}
