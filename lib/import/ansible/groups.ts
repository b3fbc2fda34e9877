import { unique } from '../../collections.ts';
import { ROLES, type Role } from '../../inventory/schema.ts';
import type { ImportedNode } from '../nodes.ts';
import type { Group, Model } from './model.ts';

/** What one of Ansible's groups becomes. */
export interface CarriedGroup {
  group: Group;
  name: string;
  /** A group with the name and the members of a role is that role. */
  role: Role | undefined;
  hosts: string[];
}

/** In the order in which provision applies their variables. `nodes` has the imported hosts by their names in Ansible. */
export function carryGroups(model: Model, nodes: Map<string, ImportedNode>): CarriedGroup[] {
  const namesOf = (hosts: Iterable<string>): string[] => [...hosts].flatMap((host) => nodes.get(host)?.name ?? []);
  const members = new Map(model.groups().map((group) => [group, namesOf(model.membersOf(group))]));
  const membersOf = (group: Group): string[] => members.get(group) ?? [];
  const groups = model
    .groups()
    .filter((group) => group.name !== 'all' && (group.name !== 'ungrouped' || membersOf(group).length > 0));
  const withRole = (role: Role): string[] =>
    [...nodes.values()].filter(({ roles }) => roles.includes(role)).map(({ name }) => name);

  const reserved = new Set([...ROLES, ...namesOf(nodes.keys())]);
  const taken = new Set([...reserved, ...groups.map(({ name }) => name)]);
  const carried = new Map<Group, CarriedGroup>();
  for (const group of groups) {
    // A role has at least the members of the group of its name.
    const role = ROLES.find((name) => name === group.name && withRole(name).length === membersOf(group).length);
    if (role && !isSame(withRole(role), membersOf(group)))
      group.place?.note(
        `groups['${role}'] now lists its hosts in the order of "nodes"`,
        'If a playbook relies on the first of them, reorder the nodes.',
      );
    carried.set(group, { group, name: role ?? freeName(group, reserved, taken), role, hosts: [] });
  }

  const depths = new Map<Group, number>();
  for (const entry of [...carried.values()].toSorted((a, b) => model.depthOf(a.group) - model.depthOf(b.group))) {
    if (entry.role) continue;
    const children = [...entry.group.children].flatMap((child) => carried.get(child) ?? []);
    const own = namesOf(model.ownHostsOf(entry.group));
    const implied = unique([
      ...own,
      ...children.flatMap(({ group, role }) => (role ? withRole(role) : membersOf(group))),
    ]);
    // Ansible lists a group level by level. Where that gives another order, the hosts are spelt out.
    entry.hosts = [
      ...(isSame(implied, membersOf(entry.group)) ? own : membersOf(entry.group)),
      ...children.map(({ name }) => name),
    ];
    for (const { group } of children)
      depths.set(group, Math.max(depths.get(group) ?? 0, (depths.get(entry.group) ?? 0) + 1));
  }
  const rankOf = ({ group, role }: CarriedGroup): number =>
    role ? ROLES.indexOf(role) - ROLES.length : (depths.get(group) ?? 0);
  return [...carried.values()].toSorted((a, b) => rankOf(a) - rankOf(b) || (a.name < b.name ? -1 : 1));
}

function freeName({ name, place }: Group, reserved: Set<string>, taken: Set<string>): string {
  let free = name.replaceAll(/^\W|[^\w.-]/g, '_');
  if (free === name && !reserved.has(name)) return name;
  while (taken.has(free)) free += '_group';
  taken.add(free);
  const clash = ROLES.some((role) => role === name) ? 'the role of that name has more nodes' : 'a node has its name';
  place?.note(
    `the group ${name} is now called ${free}: ${reserved.has(name) ? clash : 'selectors cannot spell its name'}`,
    'Use the new name in playbooks and templates.',
  );
  return free;
}

function isSame(some: string[], others: string[]): boolean {
  return some.join() === others.join();
}
