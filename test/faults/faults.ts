import assert from 'node:assert/strict';
import { expect } from 'chai';
import { execa } from 'execa';
import fc from 'fast-check';
import { labInventory, waitFor } from '../lab/harness/index.ts';
import { awaitIdle, pauseAt } from '../lab/support/pause.ts';
import { get, TECHNICAL } from '../lab/support/traffic.ts';
import { holderOf } from '../lab/support/vips.ts';
import { provision, succeed } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';

export const KINDS = ['kill the controller', 'cut the link', 'cut the power'];

const NODES = ['lb-1', 'lb-2', 'w-1'];
const APPLY = `apply --hosts ${NODES.join()}`;

/** Sets up two inventories that differ in proxy, CA and HAProxy, and learns what an undisturbed run of each leaves. */
export async function prepareFaults(lab) {
  await lab.reset(undefined, { withPackages: true });
  const sides = await Promise.all([0, 1].map((side) => makeSide(lab, side)));
  await succeed(APPLY, sides[1].inventory);
  sides[1].state = await stateOf(lab);

  const counters = await Promise.all(NODES.map((name) => pauseAt(lab, name, '.', 100_000)));
  await succeed(APPLY, sides[0].inventory);
  const [balancerSteps, , workerSteps] = await Promise.all(
    counters.map(async (counter) => (await counter.cancel()).length),
  );
  sides[0].state = await stateOf(lab);

  const faults = Object.entries({ holder: balancerSteps, standby: balancerSteps, worker: workerSteps }).flatMap(
    ([role, steps]) =>
      Array.from({ length: steps }, (_, index) => KINDS.map((kind) => ({ role, step: index + 1, kind }))).flat(),
  );
  let current = 0;
  return { faults, inject: (fault) => inject(lab, fault, sides[current], sides[(current = 1 - current)]) };
}

export function shuffled(items, seed) {
  return fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0];
}

async function makeSide(lab, side) {
  const folder = scratchFolder();
  await execa({
    cwd: folder,
  })`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=side-${side} -days 90 -keyout key -out ca.pem`;
  const base = labInventory(lab);
  const entry = `side-${side}.test`;
  const maxconn = 300 + side;
  const inventory = inventoryFile({
    ...base,
    proxy: { ...base.proxy, noProxy: entry },
    caCertificates: [lab.caFile, `${folder}/ca.pem`],
    loadBalancer: { maxconn },
  });
  return { inventory, entry, maxconn, state: undefined };
}

/** Disturbs one run, and checks the recovery. Gives the step that was hit, and how long the VIP did not serve. */
async function inject(lab, { role, step, kind }, from, to) {
  const holder = await holderOf(TECHNICAL);
  const name = { holder, standby: holder === 'lb-1' ? 'lb-2' : 'lb-1', worker: 'w-1' }[role];
  const pause = await pauseAt(lab, name, '.', step);
  const run = provision(APPLY, to.inventory);
  const hit = await pause.reached(run);
  let outageMs = 0;
  if (hit === undefined) {
    // The cluster check polls, so the number of its steps varies.
    await pause.cancel();
  } else {
    outageMs = await disturb(lab, kind, name, run, pause);
    await Promise.all(NODES.map((node) => awaitIdle(lab, node)));
    expectWholeFiles(await stateOf(lab), from.state, to.state);
  }
  await run;
  await succeed(APPLY, to.inventory);
  // Unlike chai's, this error shows the difference outside mocha too.
  assert.deepEqual(await stateOf(lab), to.state);
  await expectLive(lab, to);
  return { hit, outageMs };
}

async function disturb(lab, kind, name, run, pause) {
  // Both ends would notice a dead link by themselves, after 20 and 45 s; this spares the wait.
  const endController = () => execa({ reject: false })`ss -K dst ${lab.node(name).address} dport = :22`;
  const struckAt = performance.now();
  if (kind === 'kill the controller') run.kill('SIGKILL');
  else await (kind === 'cut the link' ? lab.cutLink(name) : lab.powerOff(name));
  const [servedAt] = await Promise.all([firstAnswer(), kind === 'cut the power' || pause.resume()]);
  if (kind !== 'kill the controller') await endController();
  await run;
  if (kind === 'cut the link') {
    await lab.exec(name, 'ss -K state established sport = :22');
    await awaitIdle(lab, name);
    await lab.restoreLink(name);
  }
  if (kind === 'cut the power') await lab.powerOn(name);
  await holderOf(TECHNICAL);
  return servedAt - struckAt;
}

function firstAnswer() {
  return waitFor(
    'the VIP to serve',
    async () => (await get(`https://${TECHNICAL}:6443/`, { timeout: 200 })).status === 200 && performance.now(),
    { longestPause: 25 },
  );
}

async function stateOf(lab) {
  const entries = NODES.map(async (name) => {
    const { resources, pending } = JSON.parse((await lab.exec(name, 'cat /var/lib/provision/state.json')).stdout);
    const files = Object.entries(lab.snapshot(name)).filter(([path]) => /^\/(etc|usr\/local\/share)\//.test(path));
    return [name, { files: Object.fromEntries(files), pending, owned: resources.map(({ id }) => id).toSorted() }];
  });
  return Object.fromEntries(await Promise.all(entries));
}

function expectWholeFiles(found, before, after) {
  for (const name of NODES) {
    // Drafts, and the copies that are validated, have names that no program reads; the next run removes them.
    const paths = new Set(
      [found, before, after]
        .flatMap((state) => Object.keys(state[name].files))
        .filter((path) => !/\.provision-draft$|\/\.provision-staged\b|\.crt\.new$/.test(path)),
    );
    for (const path of paths)
      expect(found[name].files[path], `${path} on ${name}`).to.be.oneOf([
        before[name].files[path],
        after[name].files[path],
      ]);
  }
}

async function expectLive(lab, { entry, maxconn }) {
  for (const name of ['lb-1', 'lb-2']) {
    await waitFor(`HAProxy on ${name}`, () => lab.exec(name, 'systemctl is-active haproxy keepalived'));
    expect((await lab.exec(name, 'echo show info | socat - /var/lib/haproxy/provision.sock')).stdout).to.include(
      `Maxconn: ${maxconn}\n`,
    );
  }
  // The socket is as old as the process, which reads the trust store once.
  await lab.exec(
    'w-1',
    `grep -q ${entry} /proc/$(systemctl show -P MainPID containerd)/environ && [ /run/containerd/containerd.sock -nt /etc/ssl/certs/ca-certificates.crt ]`,
  );
}
