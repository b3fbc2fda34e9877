// Whether a node's package manager has requested a reboot. Asking dnf takes a second, so only those who need it ask.
import { flag } from '../../document/fields.ts';
import { defineFact } from '../../engine/task.ts';
import { NodeError } from '../../errors.ts';
import { mapProbe, type Probe, probe } from '../../remote/probe.ts';
import { quote, shellScript } from '../../remote/quote.ts';

const script = shellScript('lib/playbook/modules/shell/needs-reboot.sh');

/** Gives the script's remedy where the node cannot tell. */
const question = probe(`(\n${script}\n) 2>&1\nprintf '\\n%s' $?`, answerOf);

/** The same for `status`, which must not wait for a package manager that hangs. */
export const boundedRebootQuestion = probe(
  `timeout -k 1 10 sh -c ${quote(script)} 2>&1\nprintf '\\n%s' $?`,
  (output) => {
    const answer = answerOf(output);
    return answer === '' ? 'Its package manager did not answer within 10 s.' : answer;
  },
);

function answerOf(output: string): boolean | string {
  const lines = output.split('\n');
  const status = lines.pop();
  return status === '0' || status === '1' ? status === '0' : lines.join('\n').trim();
}

/** A node that cannot tell fails. */
export const isRebootRequired: Probe<boolean> = mapProbe(question, (answer) => {
  if (typeof answer === 'boolean') return answer;
  throw new NodeError('it cannot tell whether it needs a reboot', { output: answer });
});

/** Corrects `facts.reboot_required`, which by itself goes only by marker files. */
export const rebootRequired = defineFact({
  name: 'reboot-required',
  schema: flag(),
  probe: mapProbe(question, (answer) => answer === true),
  assume: () => false,
});
