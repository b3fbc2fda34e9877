import { expect } from 'chai';
import { succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { freshUrl, inLoginShell, logged, proxyInventory } from './support/proxy.ts';

const lab = attachLab();
const NODE = 'w-1';
const NO_PROXY = [
  '*.dotted.test',
  'bare.test',
  'ported.test:7001',
  '192.0.2.14/31',
  '192.0.2.11:7001',
  '2001:db8::12/127',
  '2001:db8::17',
];

// Nothing listens on these ports and no name resolves, so a direct attempt fails at once.
const HOSTS = `dotted.test a.dotted.test undotted.test bare.test a.bare.test threadbare.test ported.test
  kubernetes.default.svc a.b.svc.cluster.local localhost 127.0.0.2 192.0.2.11 192.0.2.13 192.0.2.15 192.0.2.17
  [2001:db8::13] [2001:db8::17] [::1]`.split(/\s+/);
const TARGETS = [...HOSTS.map((host) => `${host}:7001`), 'ported.test:7002', '192.0.2.11:7002'];

describe('`proxy explain` [long]', () => {
  const predictions = new Map();

  before(async () => {
    await lab.reset([NODE]);
    const given = proxyInventory([NODE], { proxy: { noProxy: NO_PROXY } });
    const inventory = inventoryFile({ ...given, cluster: { ...given.cluster, nodeCIDRs: ['192.0.2.16/31'] } });
    await succeed('apply', inventory);
    for (const target of TARGETS)
      predictions.set(target, (await succeed(`proxy explain ${target}`, inventory)).clients);
  });

  const clients = {
    curl: (target) => inLoginShell(NODE, `curl -gs -m 5 http://${target}/; true`),
    wget: (target) => inLoginShell(NODE, `wget -q -t 1 -T 5 -O- http://${target}/; true`),
    go: (target) => lab.pull(NODE, `${target}/lab/tiny:1`),
  };

  for (const [dialect, request] of Object.entries(clients)) {
    it(`foretells the way that ${dialect === 'go' ? 'containerd' : dialect} takes`, async () => {
      // containerd 1 takes no IPv6 address in an image's name.
      const targets = TARGETS.filter((target) => dialect !== 'go' || !target.startsWith('['));
      const foretold = targets.filter(
        (target) => predictions.get(target).find(({ name }) => name === dialect).usesProxy,
      );
      const since = lab.proxyLog().length;
      for (const target of targets) await request(target);
      const last = freshUrl();
      await inLoginShell(NODE, `curl -s ${last}`);
      await logged(last);
      const seen = new Set(
        lab
          .proxyLog()
          .slice(since)
          .map((line) => line.split(' ')[3].replace(/^\w+:\/\/|\/.*/g, '')),
      );
      expect(targets.filter((target) => seen.has(target))).to.eql(foretold);
      expect(foretold.length).to.be.within(5, targets.length - 5);
    });
  }
});
