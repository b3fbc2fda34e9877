import { NodeError } from '../../errors.ts';
import { type Probe, probe } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';

/** Whether the node's package manager has requested a reboot. A node that cannot tell fails. */
export function isRebootRequired(): Probe<boolean> {
  return probe(`(\n${shellScript('lib/playbook/modules/shell/needs-reboot.sh')}\n) 2>&1\necho "\n$?"`, (output) => {
    const lines = output.trim().split('\n');
    const status = lines.pop();
    if (status === '0' || status === '1') return status === '0';
    throw new NodeError('it cannot tell whether it needs a reboot', { output: lines.join('\n').trim() });
  });
}
