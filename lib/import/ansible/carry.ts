import { groupBy, remember } from '../../collections.ts';
import type { SecretSource } from '../../document/fields.ts';
import type { ImportedNode } from '../nodes.ts';
import { type Draft, defined, unlessEmpty } from '../print.ts';
import { carryGroups } from './groups.ts';
import type { Model, Variable, Variables } from './model.ts';
import { passwordKeys } from './passwords.ts';
import { carryValue } from './values.ts';
import type { HostView, VarsFolders } from './variables.ts';

/** They are in the `ssh` section, where they are hidden in all output. */
const LOGIN_PASSWORD = /^ansible_((ssh|become|sudo)_)?pass(word)?$/;
const SET_BY_PROVISION = /^(node|nodes|cluster|vips|facts)$/;

/** The sections for groups and variables. Each node gets its `vars`. */
export function carryVariables(model: Model, folders: VarsFolders, hosts: Map<HostView, ImportedNode>): Draft {
  const groups = carryGroups(model, new Map([...hosts].map(([{ name }, node]) => [name, node])));
  const layers = new Map(
    model.groups().map((group) => [group, merged([group.variables, folders.groups.of(group.name)])]),
  );
  const ofAll = layers.get(model.group('all')) ?? new Map<string, Variable>();
  const ranks = new Map(groups.map(({ group }, rank) => [group, rank]));

  // The inventory has one layer for each group. Where that lets another value win than in Ansible, the node gets its own.
  const ownLayers = [...hosts].map(([host, node]) => {
    const ranked = host.ancestors.filter((group) => ranks.has(group));
    ranked.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    const inherited = merged([ofAll, ...ranked.flatMap((group) => layers.get(group) ?? [])]);
    const own = [...merged(host.layers)].filter(
      ([name, variable]) =>
        inherited.get(name) !== variable && (name !== 'ansible_host' || variable.typed !== node.address),
    );
    return { host, node, own: new Map(own) };
  });

  const everyLayer = [...layers.values(), ...ownLayers.map(({ own }) => own)];
  const uses = groupBy(
    everyLayer.flatMap((layer) => [...layer.keys()]),
    (name) => name,
  );
  const isPassword = passwordKeys(everyLayer);
  const secretVars = new Map<string, SecretSource>();
  const secretNames = new Map<string, string>();
  const written = new Map<Variable, unknown>();

  // A secret outranks all variables and has one value for all nodes, so only such a variable can be the secret itself.
  const write = (name: string, variable: Variable, owner: string): unknown => {
    const nameSecret = (source: SecretSource, key: string): string =>
      remember(secretNames, JSON.stringify(source), () => {
        const base = `secret_${owner}_${key}`.replaceAll(/\W/g, '_');
        let free = base;
        for (let count = 2; uses.has(free) || secretVars.has(free); count++) free = `${base}_${count}`;
        secretVars.set(free, source);
        return free;
      });
    const known = secretVars.size;
    const value = carryValue(name, variable, { isPassword, nameSecret });
    const [last, source] = (secretVars.size === known + 1 && [...secretVars].at(-1)) || [];
    if (!last || !source || owner !== 'all' || uses.get(name)?.length !== 1 || value !== `{{ ${last} }}`) return value;
    secretVars.delete(last);
    secretVars.set(name, source);
    secretNames.set(JSON.stringify(source), name);
    return undefined;
  };
  const sectionOf = (layer: Variables | undefined, owner: string): object | undefined =>
    defined(
      Object.fromEntries(
        [...(layer ?? [])]
          .filter(([name, variable]) => isCarried(name, variable))
          .map(([name, variable]) => [name, remember(written, variable, () => write(name, variable, owner))]),
      ),
    );

  const vars = sectionOf(ofAll, 'all');
  const sections = groups.map((each) => ({ ...each, vars: sectionOf(layers.get(each.group), each.name) }));
  for (const { host, node, own } of ownLayers) node.vars = sectionOf(own, host.name);
  const named = sections.filter(({ role }) => !role);
  return {
    groups: defined(
      Object.fromEntries(named.map((each) => [each.name, { hosts: unlessEmpty(each.hosts), vars: each.vars }])),
    ),
    vars,
    roleVars: defined(Object.fromEntries(sections.flatMap((each) => (each.role ? [[each.role, each.vars]] : [])))),
    secretVars: defined(Object.fromEntries(secretVars)),
  };
}

function isCarried(name: string, { value }: Variable): boolean {
  if (SET_BY_PROVISION.test(name))
    value.note(
      'provision sets a variable of this name itself, which hides this one',
      'Rename it, here and where it is used.',
    );
  if (/^[A-Za-z_]\w*$/.test(name)) return !LOGIN_PASSWORD.test(name);
  value.note('not carried over: this is no name of a variable', 'Use only letters, digits and "_".');
  return false;
}

function merged(layers: Variables[]): Variables {
  return new Map(layers.flatMap((layer) => [...layer]));
}
