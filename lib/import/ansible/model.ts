import { remember, unique } from '../../collections.ts';
import { LIMITS } from '../../document/limits.ts';
import { InputError } from '../../errors.ts';
import { Value } from '../value.ts';
import { expandHosts } from './ranges.ts';

export interface Variable {
  /** As text, for provision's own settings. */
  value: Value;
  /** With the types that Ansible gives it. */
  typed: unknown;
  /** The encrypted file that holds it. */
  vault?: string;
}

export type Variables = Map<string, Variable>;

export interface Group {
  name: string;
  /** Where it is first named. */
  place: Value | undefined;
  parents: Set<Group>;
  children: Set<Group>;
  hosts: Set<string>;
  /** `ansible_group_priority` */
  priority: number;
  variables: Variables;
}

export interface Host {
  name: string;
  place: Value;
  groups: Set<Group>;
  variables: Variables;
}

/** An Ansible inventory, whichever way it was written. */
export class Model {
  readonly hosts = new Map<string, Host>();
  readonly #groups = new Map<string, Group>();
  readonly #depths = new Map<Group, number>();
  #mentions = 0;

  group(name: string, place?: Value): Group {
    const make = (): Group => ({
      name,
      place,
      parents: new Set(),
      children: new Set(),
      hosts: new Set(),
      priority: 1,
      variables: new Map(),
    });
    return remember(this.#groups, name, make);
  }

  has(group: string): boolean {
    return this.#groups.has(group);
  }

  groups(): Group[] {
    return [...this.#groups.values()];
  }

  addChild(parent: Group, child: Group): void {
    parent.children.add(child);
    child.parents.add(parent);
  }

  setVariable(group: Group, name: string, variable: Variable): void {
    if (name === 'ansible_group_priority') group.priority = Number(variable.value.data);
    else group.variables.set(name, variable);
  }

  addHosts(pattern: string, place: Value, group: Group, variables: Iterable<[string, Variable]>): void {
    try {
      const { names, port } = expandHosts(pattern);
      const own = [...variables];
      // A port after the name counts only where the host is first named.
      const first = port
        ? { ansible_port: { value: new Value(port, place.path, place.origin), typed: Number(port) } }
        : {};
      for (const name of names) {
        const host = remember(
          this.hosts,
          name,
          (): Host => ({ name, place, groups: new Set(), variables: new Map(Object.entries(first)) }),
        );
        host.groups.add(group);
        group.hosts.add(name);
        for (const [key, value] of own) host.variables.set(key, value);
      }
      this.#mentions += names.length * (own.length + 1);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new InputError({ place: place.place, message: error.message });
    }
    if (this.hosts.size > LIMITS.nodes || this.#mentions > LIMITS.values)
      throw new InputError({
        place: place.place,
        message: `the limit is ${LIMITS.nodes} hosts, or ${LIMITS.values} values`,
      });
  }

  /** All its groups, those whose variables count least first: by depth, then by name. */
  groupsOf(host: Host): Group[] {
    const own = namedGroupsOf(host);
    const all = new Set([this.group('all'), ...(own.length > 0 ? own : [this.group('ungrouped')])]);
    for (const group of all) for (const parent of group.parents) all.add(parent);
    return [...all].toSorted(
      (a, b) => this.depthOf(a) - this.depthOf(b) || a.priority - b.priority || (a.name < b.name ? -1 : 1),
    );
  }

  ownHostsOf(group: Group): string[] {
    if (group.name !== 'ungrouped') return [...group.hosts];
    return [...this.hosts.values()].filter((host) => namedGroupsOf(host).length === 0).map(({ name }) => name);
  }

  /** Its own hosts, then those of its children, then those of theirs. */
  membersOf(group: Group): string[] {
    const family = new Set([group]);
    for (const member of family) for (const child of member.children) family.add(child);
    return unique([...family].flatMap((member) => this.ownHostsOf(member)));
  }

  depthOf(group: Group, level = 0): number {
    if (group.name === 'all') return 0;
    if (level > LIMITS.depth)
      throw new InputError({
        place: group.place?.place,
        message: `the group ${group.name} is its own child, or nested more than ${LIMITS.depth} levels deep`,
      });
    return remember(this.#depths, group, () =>
      [...group.parents].reduce((most, parent) => Math.max(most, this.depthOf(parent, level + 1) + 1), 1),
    );
  }
}

function namedGroupsOf({ groups }: Host): Group[] {
  return [...groups].filter(({ name }) => name !== 'all' && name !== 'ungrouped');
}
