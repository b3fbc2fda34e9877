// Whether a VIP stays put while all processors are overloaded and HAProxy is reloaded again and again.
import { availableParallelism } from 'node:os';
import { attachLab } from '../lab/harness/index.ts';
import { setUpBalancers } from '../lab/support/nodes.ts';
import { BUSINESS, underLoad } from '../lab/support/traffic.ts';
import { holderOf } from '../lab/support/vips.ts';

const MINUTES = Number(process.env.ROUNDS ?? 10);
const LOOPS = 4 * availableParallelism();
const BALANCERS = ['lb-1', 'lb-2'];

const lab = attachLab();
await setUpBalancers(lab);
const holder = await holderOf(BUSINESS);
const since = Math.ceil(Date.now() / 1000);

// In HAProxy's own cgroup, so that the scheduler does not favour it over the loops.
const OVERLOAD = `for _ in $(seq ${LOOPS}); do
  timeout 60 sh -c 'echo $$ >/sys/fs/cgroup/system.slice/haproxy.service/cgroup.procs; while :; do :; done' &
done; wait`;
const RELOADS = `end=$(($(date +%s) + 60))
while [ "$(date +%s)" -lt "$end" ]; do systemctl reload haproxy && echo; sleep 1; done | wc -l`;

const totals = { reloads: 0, requests: 0, failed: 0, longestGapMs: 0 };
for (let minute = 0; minute < MINUTES; minute++) {
  const work = () => Promise.all([RELOADS, OVERLOAD].map((script) => lab.exec(holder, script, { timeout: 90_000 })));
  const { result, sent, failures, longestGapMs } = await underLoad(`http://${BUSINESS}/`, work, { longLived: 0 });
  totals.reloads += Number(result[0].stdout);
  totals.requests += sent;
  totals.failed += failures.length;
  totals.longestGapMs = Math.max(totals.longestGapMs, Math.round(longestGapMs));
}

const journal = `journalctl --quiet --output cat --since @${since} --unit keepalived --grep 'Entering .* STATE' || true`;
const logs = await Promise.all(BALANCERS.map((name) => lab.exec(name, journal)));
const changes = logs.flatMap(({ stdout }) => stdout.split('\n').filter(Boolean));
console.log(`${MINUTES} minutes with ${LOOPS} busy loops: ${changes.length} changes of a VRRP state`, totals);
for (const change of changes) console.log(`  ${change}`);
if (changes.length > 0) process.exitCode = 1;
