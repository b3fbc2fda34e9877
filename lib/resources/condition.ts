import { NodeError } from '../errors.ts';
import { mapProbe, type Probe, probe } from '../remote/probe.ts';

const SECONDS = 30;
const TIMED_OUT = [124, 137];

/** The exit status of a user's script, which is ended after `seconds`: one that hangs must not keep the node's lock. */
export function statusWithin(script: string, seconds: number): Probe<number> {
  // On standard input, it stays out of the process list.
  const run = `timeout -k 5 ${seconds} sh -c 'eval "$(cat)"' >/dev/null 2>&1 <<'END OF CONDITION'\n${script}\nEND OF CONDITION\necho $?`;
  return probe(run, Number);
}

/** Whether a user's script exits 0. One that hangs is an error. */
export function boundedTest(script: string, subject: string): Probe<boolean> {
  return mapProbe(statusWithin(script, SECONDS), (status) => {
    if (!TIMED_OUT.includes(status)) return status === 0;
    throw new NodeError(`the condition of ${subject} did not end within ${SECONDS} s`, {
      remedy: 'Try it on the node, and give what it waits for a shorter timeout.',
    });
  });
}
