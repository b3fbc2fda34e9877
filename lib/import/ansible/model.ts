import { remember } from '../../collections.ts';
import { LIMITS } from '../../document/limits.ts';
import { InputError } from '../../errors.ts';
import { Value } from '../value.ts';
import { expandHosts } from './ranges.ts';

export type Variables = Map<string, Value>;

export interface Group {
  name: string;
  parents: Set<Group>;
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

  group(name: string): Group {
    return remember(this.#groups, name, () => ({ name, parents: new Set(), variables: new Map() }));
  }

  addHosts(pattern: string, place: Value, group: Group, variables: Iterable<[string, Value]>): void {
    try {
      const { names, port } = expandHosts(pattern);
      const own = [
        ...(port ? [['ansible_port', new Value(port, place.path, place.origin)] as const] : []),
        ...variables,
      ];
      for (const name of names) {
        const host = remember(this.hosts, name, (): Host => ({ name, place, groups: new Set(), variables: new Map() }));
        host.groups.add(group);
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
  groupsOf({ groups, place }: Host): Group[] {
    const all = new Set([this.group('all'), ...groups]);
    for (const group of all) for (const parent of group.parents) all.add(parent);
    const rankOf = (group: Group): number => Number(group.variables.get('ansible_group_priority')?.data ?? 1);
    return [...all].toSorted(
      (a, b) =>
        this.#depthOf(a, place, 0) - this.#depthOf(b, place, 0) || rankOf(a) - rankOf(b) || (a.name < b.name ? -1 : 1),
    );
  }

  #depthOf(group: Group, place: Value, level: number): number {
    if (group.name === 'all') return 0;
    if (level > LIMITS.depth)
      throw new InputError({
        place: place.origin.source.file,
        message: `the group ${group.name} is its own child, or nested more than ${LIMITS.depth} levels deep`,
      });
    return remember(this.#depths, group, () =>
      [...group.parents].reduce((most, parent) => Math.max(most, this.#depthOf(parent, place, level + 1) + 1), 1),
    );
  }
}
