import { expect } from 'chai';
import fc from 'fast-check';
import { preflight } from '../../../tasks/preflight/index.ts';
import { pairUp } from '../../../tasks/preflight/links.ts';
import { load } from '../../support/describe.ts';

const PLUGIN = [{ protocol: 'tcp', port: 179 }, { protocol: 'udp', port: 4789 }, 'ipip'];

/** Runs the whole check against nodes that only note what they are told to do. */
async function costOf(workers) {
  const roles = ['balancer', 'balancer', 'control-plane', 'control-plane', 'control-plane'];
  const nodes = Array.from({ length: roles.length + workers }, (_, index) => ({
    name: `n-${index}`,
    address: `198.51.${index >> 7}.${(index % 128) + 1}`,
    roles: [roles[index] ?? 'worker'],
  }));
  const inventory = load({ nodes, vrrpIps: ['192.0.2.250'] });
  const cost = { connections: 0, packets: 0, listeners: 0, exchanges: 0 };
  const answer = (node, script) => {
    const ids = [...String(script).matchAll(/'(\d+) (?:tcp|udp|raw|\d+\.)/g)].map(([, id]) => id);
    if (/\/dev\/tcp/.test(script)) cost.connections += ids.length;
    if (/\/dev\/udp/.test(script)) cost.packets += ids.length;
    if (/socket-activate/.test(script)) cost.listeners += ids.length;
    if (/ip -o addr/.test(script)) return `2: eth0    inet ${node.address}/16`;
    return ['link 2: eth0: <UP> mtu 1500', ...ids.map((id) => `${id} ready`)].join('\n');
  };
  await preflight(inventory, inventory.nodes, PLUGIN, async (asked, question) => {
    const answers = asked.map((node) => {
      const probe = question(node);
      cost.exchanges++;
      const outputs = probe.scripts.map((script) => (typeof script === 'string' ? answer(node, script) : ''));
      return [node, probe.parse(outputs.map((output) => Buffer.from(output)))];
    });
    return new Map(answers);
  });
  return cost;
}

describe('the cost of the preflight check', () => {
  it('is the same for each further worker', async () => {
    const [few, many] = [await costOf(5), await costOf(105)];
    const each = (larger, workers) => Object.keys(few).map((key) => [key, (larger[key] - few[key]) / workers]);
    const perWorker = Object.entries({ connections: 15, packets: 24, listeners: 7, exchanges: 9 });
    expect(each(await costOf(6), 1)).to.eql(perWorker);
    expect(each(many, 100)).to.eql(perWorker);
  });

  it('leaves no node untried, as a source or as a target', () => {
    const side = fc.uniqueArray(fc.nat(12), { minLength: 1 });
    const nodes = Array.from({ length: 13 }, (_, name) => ({ name }));
    const property = fc.property(side, side, (...sides) => {
      const [sources, targets] = sides.map((indexes) => indexes.map((index) => nodes[index]));
      const pairs = pairUp(sources, targets);
      const withPartner = (some, others) => some.filter((node) => others.some((other) => other !== node));
      expect([...new Set(pairs.map(({ from }) => from))]).to.have.members(withPartner(sources, targets));
      expect([...new Set(pairs.map(({ to }) => to))]).to.have.members(withPartner(targets, sources));
      expect(pairs.length).to.be.at.most(3 * Math.max(sources.length, targets.length));
      if (Math.min(sources.length, targets.length) <= 3)
        expect(pairs).to.have.length(sources.flatMap((from) => targets.filter((to) => to !== from)).length);
    });
    fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 300 });
  });
});
