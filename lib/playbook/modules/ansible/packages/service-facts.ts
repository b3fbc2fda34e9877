import { probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { defineModule, question } from '../../module.ts';

/** They say more than whether the unit is enabled, so they take the place of that. */
const TROUBLES = ['not-found', 'masked', 'failed'];

type Service = { name: string; state: string; status?: string; source: string };

export const serviceFacts = defineModule({
  name: 'service_facts',
  summary: 'Sets the fact `services`, which holds the state of each service.',
  differences: ["The state of an init script is that of its unit, because running each script's `status` is slow."],
  params: {},
  isReadOnly: true,
  factsSet: () => ['services'],
  build: () =>
    question(probe(shellScript('lib/playbook/modules/ansible/packages/shell/list-services.sh'), parseServices), {
      next: (services) => ({ result: { ansible_facts: { services } }, facts: { services } }),
    }),
});

export function parseServices(output: string): Record<string, Service> {
  const [units = [], files = [], aliases = [], scripts = []] = output
    .split(/^-$/m)
    .map((part) => part.split('\n').flatMap((line) => (line.trim() ? [line.trim().split(/\s+/)] : [])));
  const services = new Map<string, Service>();
  for (const [name = ''] of scripts) {
    const isActive = units.some(
      ([unit, , active]) => unit === `${name.replace(/\.sh$/, '')}.service` && active === 'active',
    );
    services.set(name, { name, state: isActive ? 'running' : 'stopped', source: 'sysv' });
  }
  for (const [name = '', load = '', active = '', sub] of units) {
    const status = TROUBLES.includes(load) ? load : active;
    services.set(name, { name, state: sub === 'running' ? 'running' : 'stopped', status, source: 'systemd' });
  }
  for (const [name = '', status] of files) {
    const isTemplate = name.endsWith('@.service');
    const state = isTemplate ? 'unknown' : ((status === 'alias' ? aliases.shift()?.[0] : undefined) ?? 'inactive');
    const loaded = services.get(name);
    if (!TROUBLES.includes(loaded?.status ?? ''))
      services.set(name, { name, state: loaded?.state ?? state, status, source: 'systemd' });
  }
  return Object.fromEntries(services);
}
