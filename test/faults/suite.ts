import { attachLab } from '../lab/harness/index.ts';
import { prepareFaults, shuffled } from './faults.ts';

const OUTAGE_LIMIT_MS = 2000;

const { faults, inject } = await prepareFaults(attachLab());
const [part, parts] = (process.env.PART ?? '1/1').split('/').map(Number);
// By step, since the number of faults varies a little from run to run, and with it their order.
const chosen = shuffled(faults, Number(process.env.SEED ?? 1))
  .filter(({ step }) => step % parts === part - 1)
  .slice(0, Number(process.env.FAULTS ?? Infinity));
const totals = { passed: 0, failed: 0, missed: 0, longest: 0 };
console.log(`${chosen.length} of ${faults.length} faults`);

for (const [index, fault] of chosen.entries()) {
  const label = `${index + 1}. ${fault.kind} at step ${fault.step} of the ${fault.role}`;
  try {
    const { hit, outageMs } = await inject(fault);
    totals.longest = Math.max(totals.longest, outageMs);
    totals[hit === undefined ? 'missed' : outageMs > OUTAGE_LIMIT_MS ? 'failed' : 'passed']++;
    console.log(
      `${label}: ${hit === undefined ? 'the run had fewer steps' : `recovered; the VIP served after ${Math.round(outageMs)} ms (${hit.slice(0, 70)})`}`,
    );
  } catch (error) {
    // What follows would start from an unknown state.
    console.log(`${label}: FAILED`, error);
    totals.failed++;
    break;
  }
}
console.log(`The longest outage was ${Math.round(totals.longest)} ms; ${totals.missed} steps were not reached.`);
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exit(totals.failed > 0 ? 1 : 0);
