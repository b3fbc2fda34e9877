// Compares an imported inventory with what ansible-inventory prints for its source. Neither contacts a host.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { isMapping, UnsafeText, VaultText } from '../../lib/document/ansible-values.ts';
import { parseAnsibleYaml } from '../../lib/document/ansible-yaml.ts';
import { setVaultPasswordFiles } from '../../lib/document/vault.ts';
import { loadInventory } from '../../lib/inventory/load.ts';
import { resolveSecrets } from '../../lib/inventory/secrets.ts';
import { playbookKeys } from '../../lib/playbook/read/inventory-keys.ts';
import { renderValue } from '../../lib/playbook/template/jinja.ts';
import { TASKS } from '../../tasks/index.ts';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';

/** `listed` is the output of `ansible-inventory --list`. Gives the number of variables that were compared. */
export async function expectSameAsAnsible(path: string, listed: string, env = {}) {
  const { _meta, ...groups } = parseAnsibleYaml(listed, 'list').value as any;
  const cwd = scratchFolder();
  const { stdout, stderr } = await offline(['import', path, '--keep-secrets'], { cwd, env });
  // Each command starts without the passwords of the one before.
  setVaultPasswordFiles([env.ANSIBLE_VAULT_PASSWORD_FILE ?? []].flat());
  let fresh = 0;
  writeFileSync(
    join(cwd, 'inventory.yaml'),
    stdout.replaceAll('address: FILL_IN', () => `address: 203.0.113.${++fresh}`),
  );
  const inventory = loadInventory(join(cwd, 'inventory.yaml'), [...TASKS, playbookKeys]);
  const keys = inventory.settings.get(playbookKeys.name) as any;
  const secrets = await resolveSecrets([...keys.secrets.values()]);
  const secretOf = (name) => secrets.get(keys.secrets.get(name));

  const membersOf = (name) =>
    [...(groups[name]?.hosts ?? []), ...(groups[name]?.children ?? []).flatMap(membersOf)].map(plain);
  const sorted = (names) => [...new Set<string>(names)].toSorted();
  const names = new Set<string>(Object.values<any>(groups).flatMap(({ children = [] }) => children.map(plain)));
  for (const name of names) {
    const renamed = new RegExp(`the group ${name} is now called (\\S+):`).exec(stderr)?.[1];
    const members =
      inventory.groups.get(renamed ?? name) ?? inventory.nodes.filter(({ roles }) => roles.includes(name as any));
    expect(sorted(members.map((node) => node.name)), `the group ${name}`).to.eql(sorted(membersOf(name)));
  }
  expect(sorted(inventory.nodes.map(({ name }) => name))).to.eql(sorted(membersOf('all')));

  // A template of the source must be kept. One that the import wrote must give the value.
  const seen = (value, wanted) => {
    if (typeof value === 'string')
      return value === wanted ? value : renderValue(value, secretOf, { dialect: 'ansible' });
    if (Array.isArray(value)) return value.map((item, index) => seen(item, wanted?.[index]));
    return isMapping(value) ? mapValues(value, (item, key) => seen(item, wanted?.[key])) : value;
  };
  let count = 0;
  for (const node of inventory.nodes) {
    const wanted = _meta.hostvars[node.name] ?? {};
    const written = Object.fromEntries([...keys.variablesOf(node)].map(([name, { value }]) => [name, value]));
    const found = seen(written, wanted);
    for (const name of keys.secrets.keys()) if (!name.startsWith('secret_')) found[name] = secretOf(name);
    if ('ansible_host' in wanted) found.ansible_host ??= node.address;
    expect(found, `the variables of ${node.name}`).to.eql(plain(wanted));
    count += Object.keys(found).length;
  }
  return count;
}

function plain(value) {
  if (value instanceof UnsafeText) return value.text;
  if (value instanceof VaultText) return value.text();
  return Array.isArray(value) ? value.map(plain) : isMapping(value) ? mapValues(value, plain) : value;
}

function mapValues(mapping, change) {
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, change(value, key)]));
}
