// 10,000 routes beside 10: the time to plan them, and the rate at which they are served. The two balancers carry one
// size each and take turns, so noise hits both alike. Requests go to all of a balancer's routes in rotation.
import { join } from 'node:path';
import { execa } from 'execa';
import { attachLab, waitFor } from '../lab/harness/index.ts';
import { balancerInventory, haproxyWorker, openRepository } from '../lab/support/nodes.ts';
import { provision } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { median, spread } from './figures.ts';

const MANY = Number(process.env.ROUTES ?? 10_000);
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const SECONDS = 3;
const FIRST_PORT = 21_000;
const WRK_SCRIPT = `
local requests, last = {}, 0
function init(args)
  for i = 1, tonumber(args[1]) do requests[i] = wrk.format("GET", "/app/page", { Host = "r" .. (i - 1) .. ".example.test" }) end
end
function request()
  last = last % #requests + 1
  return requests[last]
end`;

const lab = attachLab();
const folder = scratchFolder({ 'rotate.lua': WRK_SCRIPT });

function inventoryWith(count, router = {}, extra = [], serversOf = (_index) => ['192.0.2.16:80', '192.0.2.17:80']) {
  const routes = Array.from({ length: count }, (_, index) => ({
    name: `r${index}`,
    namespace: `team-${index % 100}`,
    host: `r${index}.example.test`,
    path: '/app',
    servers: serversOf(index),
  }));
  const routers = [{ name: 'public', ...router }];
  return inventoryFile(balancerInventory(lab, { vrrpIps: undefined, routers, routes: [...routes, ...extra] }));
}

async function timeOf(args, inventory) {
  return (await provision(args, inventory, { reject: true })).durationMs;
}

async function rateAt(name, hosts) {
  const url = `http://${lab.node(name).address}/`;
  const before = await processorTimeOn(name);
  const { stdout } = await execa('wrk', [
    '-t1',
    '-c32',
    `-d${SECONDS}s`,
    '-s',
    join(folder, 'rotate.lua'),
    url,
    String(hosts),
  ]);
  const faults = /Non-2xx.*|Socket errors.*/.exec(stdout);
  if (faults) console.log(`  ${name}: ${faults[0]}`);
  const rate = Number(/Requests\/sec: *(\S+)/.exec(stdout)[1]);
  const [own, kernel] = (await processorTimeOn(name)).map((after, index) => (after - before[index]) / SECONDS / rate);
  return { rate, own, kernel };
}

/** HAProxy's microseconds so far: in its own code, and in the kernel. */
async function processorTimeOn(name) {
  const [pid] = /\d+/.exec(await haproxyWorker(lab, name));
  const { stdout } = await lab.exec(name, `cat /proc/${pid}/stat`);
  return stdout
    .split(' ')
    .slice(13, 15)
    .map((ticks) => ticks * 10_000);
}

/** Restarts HAProxy, with its configuration changed by a sed expression. */
async function restartWith(name, expression) {
  const old = await haproxyWorker(lab, name);
  await lab.exec(name, `sed -i '${expression}' /etc/haproxy/haproxy.cfg && systemctl restart haproxy`);
  await waitFor('the new worker', async () => (await haproxyWorker(lab, name)) !== old, { timeout: 30_000 });
}

async function compareRates(title, hosts) {
  const rates = { few: [], many: [] };
  // The first round warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    const [few, many] = [await rateAt('lb-1', 10), await rateAt('lb-2', hosts)];
    if (round > 0) rates.few.push(few);
    if (round > 0) rates.many.push(many);
  }
  const middle = (runs, key) => Math.round(median(runs.map((run) => run[key])));
  const [few, many] = [rates.few, rates.many].map((runs) => middle(runs, 'rate'));
  const [usual, cost] = [rates.few, rates.many].map((runs) => `${middle(runs, 'own')} + ${middle(runs, 'kernel')} µs`);
  console.log(`${title}: ${many} requests/s, ${Math.round((100 * many) / few)}% of ${few} with 10 routes`);
  console.log(`  a request takes ${cost} in HAProxy and the kernel, against ${usual}`);
}

const inventory = inventoryWith(MANY);
for (const command of ['validate', `render --out ${folder}/out`]) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timeOf(command, inventory));
  console.log(`${command.split(' ')[0]}, ${MANY} routes: ${spread(times)}`);
}

await openRepository(lab, ['lb-1', 'lb-2']);
await timeOf('apply --hosts lb-1', inventoryWith(10));
await timeOf('apply --hosts lb-2', inventory);
console.log(
  `plan of one balancer, no change: ${Math.round(await timeOf('plan --exit-code --hosts lb-2', inventory))} ms`,
);
await compareRates(`${MANY} routes, all in use`, MANY);
const added = inventoryWith(MANY, {}, [{ name: 'new', host: 'new.example.test', servers: ['192.0.2.16:80'] }]);
console.log(`apply of one more route, without a reload: ${Math.round(await timeOf('apply --hosts lb-2', added))} ms`);

const apart = inventoryWith(MANY, { shareBackends: false });
console.log(`validate, a backend each to the same servers: ${Math.round(await timeOf('validate', apart))} ms`);
console.log(
  `apply with a reload, a backend each to the same servers: ${Math.round(await timeOf('apply --hosts lb-2', apart))} ms`,
);
await compareRates(`${MANY} routes, a backend each to the same servers, 10 in use`, 10);
await compareRates(`${MANY} routes, a backend each to the same servers, all in use`, MANY);
await restartWith('lb-2', '/http-reuse never/d');
await compareRates('Control: the same with reuse of connections, 10 in use', 10);
await compareRates('Control: the same with reuse of connections, all in use', MANY);
await timeOf('apply --hosts lb-2', inventoryWith(10));
await restartWith('lb-2', 's/^  *balance roundrobin$/&\\n  http-reuse never/');
await compareRates('Control: 10 routes without reuse of connections', 10);

// An HAProxy on each of two workers stands for the servers of half of the routes.
const WORKERS = ['w-1', 'w-2'];
const ports = Math.ceil(MANY / WORKERS.length);
await openRepository(lab, WORKERS);
for (const name of WORKERS) {
  const install = 'apt-get -qq update && apt-get -qq install --no-install-recommends haproxy';
  await lab.exec(name, install, { timeout: 120_000 });
  await lab.exec(name, 'cat >/etc/haproxy/haproxy.cfg && systemctl restart haproxy', {
    input: `global\n  nbthread 1\nfrontend servers\n  mode http\n  timeout client 1m
  bind :${FIRST_PORT}-${FIRST_PORT + ports - 1}\n  http-request return status 200 content-type text/plain string ok\n`,
  });
}
const ownServer = (index) => [`${WORKERS[index % 2]}:${FIRST_PORT + (index >> 1)}`];
await timeOf('apply --hosts lb-1', inventoryWith(10, {}, [], ownServer));
// That added its servers without a reload, and lb-2 reads its own from the file.
await restartWith('lb-1', '');
await timeOf('apply --hosts lb-2', inventoryWith(MANY, {}, [], ownServer));
await compareRates(`${MANY} routes, a server each, 10 in use`, 10);
await compareRates(`${MANY} routes, a server each, all in use`, MANY);
