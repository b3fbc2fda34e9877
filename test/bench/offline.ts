// The commands that connect nowhere, beside a Node that does nothing. Processor time, since it ignores a busy machine.
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { PROVISION } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { median, spread } from './figures.ts';

const small = packagePath('inventory/highly-available.yaml');
const [hundreds, thousands] = [500, 5000].map(fleet);
// Loaded into the measured process, which then reports on itself.
const REPORTER = `${scratchFolder({
  'report.cjs': `process.on('exit', () => require('fs').writeSync(3, JSON.stringify(process.resourceUsage())));`,
})}/report.cjs`;

await compare(20, {
  'node -e 0': () => ['-e', '0'],
  '--help': () => [PROVISION, '--help'],
  'validate, 8 nodes': () => [PROVISION, 'validate', small],
});
await compare(5, {
  'validate, 500 nodes': () => [PROVISION, 'validate', hundreds],
  'validate, 5,000 nodes': () => [PROVISION, 'validate', thousands],
});
await compare(3, {
  'render, 500 nodes': () => [PROVISION, 'render', hundreds, '--out', scratchFolder()],
  'render, 5,000 nodes': () => [PROVISION, 'render', thousands, '--out', scratchFolder()],
});

/** The contenders take turns, and each is set against the first. */
async function compare(rounds, contenders) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, args] of Object.entries(contenders)) runs[name].push(await measure(args()));
  }
  const middle = (own, key) => median(own.map((run) => run[key]));
  const [first] = Object.values(runs);
  for (const [name, own] of Object.entries(runs)) {
    const ratio = (key) => `${(middle(own, key) / middle(first, key)).toFixed(1)} x`;
    console.log(
      `${name.padEnd(22)}processor ${spread(own.map(({ processor }) => processor))}, ${ratio('processor')}; ` +
        `wall ${Math.round(middle(own, 'wall'))} ms, ${ratio('wall')}; ${Math.round(middle(own, 'megabytes'))} MB`,
    );
  }
}

async function measure(args) {
  const { stdio, durationMs } = await execa(process.execPath, ['--require', REPORTER, ...args], {
    // NODE_EXTRA_CA_CERTS alone would more than double the time of a bare Node.
    env: {},
    extendEnv: false,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdio[3]);
  return { processor: (userCPUTime + systemCPUTime) / 1000, wall: durationMs, megabytes: maxRSS / 1024 };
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
