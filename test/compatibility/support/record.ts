// Runs inside the lab, for ../freeze.ts: a release works on the nodes, and what it leaves is kept.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { attachLab, waitFor } from '../../lab/harness/index.ts';
import { keysOf, NODE_COMMANDS, OFFLINE_COMMANDS } from './documents.ts';
import { filesAt, prepare, thaw } from './nodes.ts';
import { frozenRelease, NODES, operatorOf, PROXY_LOGIN } from './releases.ts';
import { makeSite } from './site.ts';

const STEPS = 'apply --playbook steps.yaml --hosts w-1';
const RUNS = {
  'first site': `apply first.yaml --hosts ${NODES.join(',')}`,
  'first steps': STEPS,
  failed: `${STEPS} --var edition=broken`,
  'taken back': `${STEPS} --var edition=two`,
  rollback: 'rollback --hosts w-1',
  drain: 'traffic drain w-1 -i first.yaml',
  maintenance: 'maintenance on -i first.yaml --message Frozen --drain-timeout 1s',
  'second balancers': 'apply --hosts balancers',
  'second steps': `${STEPS} --var edition=three`,
  'pending restart': 'apply --hosts w-1 --no-restart',
};
const PLANS = {
  steps: 'plan --playbook steps.yaml --hosts w-1 --tags settings --var edition=four',
  proxy: 'task proxy -i next.yaml --hosts w-1 --dry-run',
  balancers: 'plan next.yaml --hosts balancers',
};
const BY_HAND = `echo edition=by-hand | tee /etc/app.conf /etc/obsolete.conf; chown :adm /etc/app.conf; chmod 640 /etc/app.conf
  printf 'first=1\\nedition=by-hand\\nlast=1\\n' | tee /etc/shared.conf /etc/shared.ini; touch /run/reboot-required`;
// No run lists these among its files.
const MADE_BY_STEPS = ['/opt/app/settings', '/opt/app/key'];

const [checkout, name] = process.argv.slice(2);
const lab = attachLab();
const release = frozenRelease(name);
const site = makeSite(lab);
// Each run records the name of the machine that it came from.
const provision = operatorOf(checkout, site, ['unshare', '--uts', 'sh', '-c', 'hostname controller; exec "$@"', '-']);
const save = (file, data) => writeFileSync(release.path(file), `${JSON.stringify(data, undefined, 1)}\n`);
const byNode = async (job) => Object.fromEntries(await Promise.all(NODES.map(async (node) => [node, await job(node)])));

await execa('tar', ['--create', '--gzip', '--file', release.path('site.tar.gz'), '--directory', site, '.']);
await lab.setProxyLogin(...PROXY_LOGIN);
await byNode((node) => prepare(lab, node));
await lab.exec('w-1', BY_HAND);

const runs = {};
for (const [label, line] of Object.entries(RUNS)) {
  const before = await byNode((node) => filesAt(lab, node, ['/etc', '/opt', '/usr/local', '/var/lib/haproxy']));
  await withFirmware('w-1', () => succeed(line, label === 'failed' ? 1 : 0));
  runs[label] = { id: (await succeed(NODE_COMMANDS.history)).runs[0].run, before };
}
const paths = await byNode(pack);
for (const { before } of Object.values(runs)) {
  for (const node of NODES)
    before[node] = Object.fromEntries(paths[node].map((path) => [path, before[node][path] ?? null]));
}
save('runs.json', runs);
save('history.json', (await succeed(NODE_COMMANDS.history)).runs);
for (const [label, line] of Object.entries(PLANS)) {
  await succeed(`${line} --out ${label}.plan.json`);
  copyFileSync(join(site, `${label}.plan.json`), release.path(`${label}.plan.json`));
}
const { nodes: rendered } = await succeed(OFFLINE_COMMANDS.render);
save('facts.json', Object.fromEntries(rendered.map((node) => [node.name, node.assumed])));

await thaw(lab, release);
const documents = {};
for (const [label, line] of Object.entries({ ...OFFLINE_COMMANDS, ...NODE_COMMANDS })) {
  documents[label] = keysOf(await provision(line));
}
save('documents.json', documents);

async function succeed(line, status = 0) {
  console.log(`provision ${line}`);
  const document = await provision(line);
  if (document.exitCode !== status) throw new Error(JSON.stringify(document, undefined, 1));
  return document;
}

/** A node of the lab stays off after a reboot. */
async function withFirmware(node, work) {
  let isDone = false;
  const firmware = waitFor('the run to end', () => lab.powerOn(node).then(() => isDone), { timeout: 170_000 });
  await Promise.all([work().finally(() => (isDone = true)), firmware]);
}

/** Writes the archive of a node, and gives the paths of the files that any run changed there. */
async function pack(node) {
  const records = (await lab.exec(node, "for f in /var/lib/provision/runs/*/run.json; do cat $f; printf '\\0'; done"))
    .stdout;
  const written = records.split('\0').flatMap((record) => (record ? JSON.parse(record).files : []));
  const files = [...new Set<string>([...written, ...(node === 'w-1' ? MADE_BY_STEPS : [])])].toSorted();
  const script = `{ cat; cat /var/lib/provision/folders; ls -d /opt/app; find /var/lib/provision; } | sort -u |
    tar --create --gzip --no-recursion --ignore-failed-read --files-from - | base64`;
  const { stdout } = await lab.exec(node, script, { input: `${files.join('\n')}\n` });
  writeFileSync(release.path(`${node}.tar.gz`), Buffer.from(stdout, 'base64'));
  return files.filter((path) => !path.startsWith('/var/lib/provision/'));
}
