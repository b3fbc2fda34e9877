// The commands that connect nowhere, beside a Node that does nothing.
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { PROVISION } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { printResults } from './figures.ts';
import { withUsage } from './support/usage.ts';

const small = packagePath('inventory/highly-available.yaml');
const [hundreds, thousands] = [500, 5000].map(fleet);

await compare(20, {
  'node -e 0': () => node('-e', '0'),
  '--help': () => node(PROVISION, '--help'),
  'validate, 8 nodes': () => node(PROVISION, 'validate', small),
});
await compare(5, {
  'validate, 500 nodes': () => node(PROVISION, 'validate', hundreds),
  'validate, 5,000 nodes': () => node(PROVISION, 'validate', thousands),
});
let rendered;
await compare(3, {
  'render, 500 nodes': () => node(PROVISION, 'render', hundreds, '--out', scratchFolder()),
  'render, 5,000 nodes': () => node(PROVISION, 'render', thousands, '--out', (rendered = scratchFolder())),
  'cp -r of that': () => execa`cp -r ${rendered} ${scratchFolder()}`,
});

async function compare(rounds, contenders) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, start] of Object.entries(contenders)) runs[name].push(await start());
  }
  printResults(runs);
}

// No variable is inherited: NODE_EXTRA_CA_CERTS alone would more than double the time of a bare Node.
function node(...args) {
  return withUsage((env) => execa(process.execPath, args, { env, extendEnv: false }));
}

/** Two balancers, three control planes and workers, with every built-in subject managed. */
function fleet(size) {
  const nodes = Array.from({ length: size }, (_, index) => ({
    name: `node-${index}`,
    address: `10.0.${index >> 7}.${(index % 128) + 1}`,
    roles: [index < 2 ? 'balancer' : index < 5 ? 'control-plane' : 'worker'],
    labels: { zone: `z${index % 3}` },
  }));
  return inventoryFile({
    cluster: { nodeCIDRs: ['10.0.0.0/16'], podCIDRs: ['10.32.0.0/12'], serviceCIDRs: ['10.96.0.0/12'] },
    nodes,
    proxy: { http: 'http://proxy.example.test:3128', https: 'http://proxy.example.test:3128' },
    caCertificates: [packagePath('inventory/certs/example-root.pem')],
    vrrpIps: [{ ip: '10.0.0.250', purpose: 'business' }, '10.0.0.251'],
  });
}
