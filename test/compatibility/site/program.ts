// A program that uses the library. It is type-checked, and never run.
import * as provision from 'provision';
import { field, type Resource, type RolloutGroup, type RunEvent, type RunOptions } from 'provision';
import greeting from './greeting.ts';

const kernel = provision.defineFact({
  name: 'kernel',
  schema: field.text(),
  probe: provision.probe('uname -r', (output) => output.trim()),
  assume: () => '6.1',
});

const everything = provision.defineTask({
  name: 'everything',
  summary: 'One of each resource',
  sections: { app: field.object({ port: field.integer(1, 65_535), names: field.optional(field.list(field.text())) }) },
  read: ({ sections }) => sections.app,
  facts: () => [kernel],
  describe({ settings, node, nodes, fact }) {
    if (nodes.length > 1000) throw new provision.NodeError('too many nodes', { remedy: 'Use fewer.' });
    const notify = [provision.reloadSystemd, provision.restart('app')];
    const resources: Resource[] = [
      provision.file({ path: '/etc/app', content: `${node.address}:${settings.port} ${fact(kernel)}`, notify }),
      provision.file({ path: '/opt/app/large', ...provision.localFile('large') }),
      provision.directory({ path: '/opt/app', mode: 0o750 }),
      provision.systemPackage({ name: 'socat' }),
      provision.service({ unit: 'app', needs: [provision.packageTag('socat')] }),
      provision.unitState({ unit: 'other', enabled: false }),
      provision.sysctl({ key: 'net.ipv4.ip_forward', value: '1' }),
      ...provision.kernelModule({ name: 'dummy' }),
      provision.user({ name: 'app' }),
      provision.command({ name: 'mark', script: provision.commandLine('touch', '/a'), unless: 'test -e /a' }),
    ];
    return { resources, warnings: [], notes: [] };
  },
});

export const namesOf = (groups: RolloutGroup[]): string[] => groups.map(({ name }) => name);

export async function converge(log: (line: string) => void): Promise<boolean> {
  const onEvent = (event: RunEvent): void => log(event.type);
  const options: RunOptions = { tasks: ['proxy', greeting, everything], hosts: 'workers', force: false, onEvent };
  try {
    const inventory = provision.loadInventory('inventory.yaml');
    if (!(await provision.plan(inventory, { ...options, skipSecrets: true })).changed) return true;
    const report = await provision.apply(inventory, { ...options, approve: (plan) => plan.ok });
    for (const { name, status, changes, error } of report.nodes) {
      log([name, status, ...changes.map(({ resource }) => resource), error?.message ?? ''].join(' '));
    }
    return report.ok;
  } catch (error) {
    if (!(error instanceof provision.InputError)) throw error;
    for (const { place, message, remedy } of error.problems) log([place, message, remedy].join(' '));
    return false;
  }
}
