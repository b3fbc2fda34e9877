import { choice } from '../../../../document/fields.ts';
import { allProbes, mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import type { Difference } from '../../../../resources/resource.ts';
import { inTurn, undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { matching, required } from '../../params.ts';

const FILES = ['/etc/hostname', '/etc/machine-info'];

export const hostname = defineModule({
  name: 'hostname',
  summary: 'Sets the name of the node, now and after a reboot.',
  differences: [
    'Every `use` goes through hostnamectl, since every node runs systemd.',
    'Of the facts, it updates `hostname` and `nodename`. `fqdn` and `domain` depend on the resolver, so they need `setup`.',
  ],
  params: {
    name: required(matching(/^\w[\w.-]{0,63}$/, 'a host name of at most 64 characters')),
    use: choice(['systemd', 'debian', 'redhat', 'sles', 'generic']),
  },
  build({ name }) {
    const reading = allProbes([probe('uname -n', (output) => output.trim()), ...FILES.map(readFile)]);
    const look = mapProbe(reading, ([running, ...files]) => {
      const [stored = '', info = ''] = files.map((file) => String(file?.content ?? ''));
      const pretty = /^PRETTY_HOSTNAME=(["']?)(.*)\1$/m.exec(info)?.[2] ?? '';
      return rename(name, { running, stored: /^\s*([^#\s]\S*)/m.exec(stored)?.[1] ?? '', pretty });
    });
    return {
      resources: [undoable({ id: 'hostname', name: 'host name', request: { name }, watches: FILES, look: () => look })],
      placement: { slot: SLOT.scripts },
      result: () => ({ name }),
      facts: { ansible_hostname: name.split('.')[0], ansible_nodename: name },
    };
  },
});

function rename(
  name: string,
  { running, stored, pretty }: Record<'running' | 'stored' | 'pretty', string>,
): Difference | undefined {
  if (running === name && stored === name) return undefined;
  const set = (to: string, ...flags: string[]): string =>
    commandLine('hostnamectl', ...flags, 'set-hostname', '--', to);
  const script = inTurn([set(name, '--pretty', '--static'), set(name, '--transient')]);
  const undo = inTurn([set(pretty, '--pretty'), set(stored, '--static'), set(running, '--transient')]);
  return oneStep(
    'set',
    'the host name',
    { script, undo },
    `${running === name ? stored || 'none' : running} to ${name}`,
  );
}
