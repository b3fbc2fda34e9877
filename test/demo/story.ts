import { styleText } from 'node:util';
import { execa } from 'execa';
import { createCluster, ENDPOINT, installKubernetes, kubectl, kubernetes } from '../lab/harness/cluster/index.ts';
import { whyLeftOut } from '../lab/harness/extras.ts';
import { attachLab, labInventory, waitFor } from '../lab/harness/index.ts';
import { answersOf, BUSINESS, get, TECHNICAL, underLoad } from '../lab/support/traffic.ts';
import { holderOf } from '../lab/support/vips.ts';
import { PROVISION } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';

const lab = attachLab();
const inventory = inventoryFile(labInventory(lab));
const seen = [];

async function provision(...args) {
  console.log(`\n${styleText('bold', `$ provision ${args.join(' ')}`)}`);
  await execa(process.execPath, [PROVISION, ...args], {
    env: { PROVISION_INVENTORY: inventory },
    stdio: ['ignore', 'inherit', 'inherit'],
  });
}

function saw(isExpected, text) {
  seen.push({ isExpected, text });
  console.log(`\n${styleText(isExpected ? 'green' : 'red', text)}`);
}

const noKubernetes = whyLeftOut([kubernetes]);
if (!noKubernetes) await installKubernetes();

const bare = await lab.pull('w-1');
saw(!bare.ok, `On a bare node, containerd ${bare.ok ? 'pulled' : 'could not pull'} ${lab.image}.`);

await provision('apply');
const pull = await lab.pull('w-1');
const requests = lab.proxyLog().filter((line) => line.startsWith(lab.node('w-1').address)).length;
saw(
  pull.ok && requests > 0,
  pull.ok
    ? `After apply it pulled the image, in ${requests} requests through the proxy.`
    : `The pull failed: ${pull.message}`,
);
const answers = [...(await answersOf(`https://${TECHNICAL}:6443/`)), ...(await answersOf(`http://${BUSINESS}/`))];
saw(answers.length === 5, `The VIPs reached ${answers.join(', ')}.`);

await provision('plan');

const holder = await holderOf(BUSINESS);
const failover = await underLoad(
  `http://${BUSINESS}/`,
  async () => {
    await lab.powerOff(holder);
    return holderOf(BUSINESS, { names: ['lb-1', 'lb-2'].filter((name) => name !== holder) });
  },
  { longLived: 0, timeout: 500 },
);
saw(
  true,
  `${holder} lost power, and ${failover.result} served its VIPs ${Math.round(failover.longestGapMs)} ms later.`,
);
await lab.powerOn(holder);
await waitFor(`${holder} to stand by`, () =>
  lab.exec(holder, 'systemctl is-active haproxy && systemctl is-active keepalived'),
);

await provision('maintenance', 'on', '--message', 'Back soon.');
const [business, technical] = await Promise.all([get(`http://${BUSINESS}/`), get(`https://${TECHNICAL}:6443/`)]);
saw(
  business.status === 503 && technical.status === 200,
  `In maintenance the business VIP answered ${business.status} "${business.body}", and the API ${technical.status}.`,
);
await provision('maintenance', 'off');
const resumed = await get(`http://${BUSINESS}/`);
saw(resumed.status === 200, `Afterwards the business VIP answered ${resumed.status}.`);

await provision('status');

let nodes = `Left out: a real cluster, because ${noKubernetes}`;
if (!noKubernetes) {
  console.log('\nMaking a real cluster with kubeadm behind the VIP.');
  await createCluster();
  const { stdout } = await kubectl('get nodes');
  const ready = stdout.match(/ Ready /g)?.length;
  saw(ready === 5, `kubectl saw ${ready} Ready nodes through ${ENDPOINT}.`);
  nodes = `${styleText('bold', '$ kubectl get nodes')}\n${stdout}`;
}
console.log(`\n${styleText('bold', 'What the demo saw')}`);
for (const { isExpected, text } of seen) console.log(`  ${isExpected ? 'ok    ' : 'FAILED'} ${text}`);
console.log(`\n${nodes}`);
process.exit(seen.every(({ isExpected }) => isExpected) ? 0 : 1);
