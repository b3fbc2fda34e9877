import { NodeError } from '../errors.ts';
import { type Probe, probe } from '../remote/probe.ts';

const SECONDS = 30;
const TIMED_OUT = [124, 137];

/** Whether a user's script exits 0. One that hangs must not keep the node's lock. */
export function boundedTest(script: string, subject: string): Probe<boolean> {
  // On standard input, it stays out of the process list.
  const run = `timeout -k 5 ${SECONDS} sh -c 'eval "$(cat)"' >/dev/null 2>&1 <<'END OF CONDITION'\n${script}\nEND OF CONDITION\necho $?`;
  return probe(run, (status) => {
    if (!TIMED_OUT.includes(Number(status))) return Number(status) === 0;
    throw new NodeError(`the condition of ${subject} did not end within ${SECONDS} s`, {
      remedy: 'Try it on the node, and give what it waits for a shorter timeout.',
    });
  });
}
