// The longest time without an answer, under a new connection every 10 ms with no retries.
import { attachLab, waitFor } from '../lab/harness/index.ts';
import { balancerInventory, setUpBalancers } from '../lab/support/nodes.ts';
import { BUSINESS, underLoad } from '../lab/support/traffic.ts';
import { holderOf } from '../lab/support/vips.ts';
import { succeed } from '../support/cli.ts';
import { spread } from './figures.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 6);
const HAND_OVERS = Number(process.env.ROUNDS ?? 100);

const lab = attachLab();
const inventory = balancerInventory(lab);
await setUpBalancers(lab);

const events = {
  'power loss': { strike: (name) => lab.powerOff(name), mend: (name) => lab.powerOn(name) },
  'HAProxy dies and stays dead': {
    prepare: (name) =>
      lab.exec(
        name,
        "printf '[Service]\\nRestart=no\\n' >/etc/systemd/system/haproxy.service.d/dead.conf && systemctl daemon-reload",
      ),
    strike: (name) => lab.exec(name, 'systemctl kill --signal=KILL haproxy'),
    mend: (name) => lab.exec(name, 'systemctl reset-failed haproxy; systemctl start haproxy'),
  },
  'HAProxy hangs': {
    strike: (name) => lab.exec(name, 'systemctl kill --signal=STOP haproxy'),
    mend: (name) => lab.exec(name, 'systemctl kill --signal=CONT haproxy'),
  },
  'traffic drain': {
    rounds: HAND_OVERS,
    strike: (name) => succeed(['traffic', 'drain', name], inventory),
    mend: (name) => succeed(['traffic', 'resume', name], inventory),
  },
};

console.log(`Debian ${lab.debian}`);
for (const [event, { prepare, strike, mend, rounds = ROUNDS }] of Object.entries(events)) {
  const gaps = [];
  const failed = [];
  for (let round = 0; round < rounds; round++) {
    await waitFor('a healthy pair', () => succeed('status --hosts balancers', inventory));
    const holder = await holderOf(BUSINESS);
    await prepare?.(holder);
    const takeOver = async () => {
      await strike(holder);
      await holderOf(BUSINESS, { names: [holder === 'lb-1' ? 'lb-2' : 'lb-1'] });
    };
    const { longestGapMs, failures } = await underLoad(`http://${BUSINESS}/`, takeOver, { longLived: 0, timeout: 500 });
    gaps.push(longestGapMs);
    failed.push(failures.length);
    await mend(holder);
  }
  const total = failed.reduce((sum, count) => sum + count);
  console.log(`${event.padEnd(29)}${spread(gaps)}; ${total} failed requests, at most ${Math.max(...failed)} in a run`);
}
