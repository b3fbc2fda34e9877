// The variables that Ansible sets itself. In provision's dialect any other variable of their names outranks them.
import { dirname, resolve } from 'node:path';
import { OMIT } from '../read/arguments.ts';
import { computed, type VariableSource } from '../read/variables.ts';
import type { Member, PlayState } from './model.ts';
import type { Walk } from './state.ts';

interface Place extends Member {
  play: PlayState;
  walk: Walk;
}

const VERSION = { full: '2.20.0', major: 2, minor: 20, revision: 0, string: '2.20.0' };

const active = ({ play, walk }: Place): string[] =>
  play.hosts.filter((host) => walk.isActive(host)).map(({ node }) => node.name);
const members = ({ play, walk }: Place): string[] =>
  play.group.members.filter((node) => walk.contexts.ofNode(node).isSelected(node)).map(({ name }) => name);
const parents = ({ frame }: Place): typeof frame.roles | undefined =>
  frame.roles.length > 1 ? frame.roles.slice(0, -1).toReversed() : undefined;
const roleNames = ({ play }: Place): string[] => play.roles.map(({ name }) => name);

const MAGIC: Record<string, (place: Place) => unknown> = {
  omit: () => OMIT,
  inventory_hostname_short: ({ host }) => host.node.name.split('.')[0],
  inventory_file: ({ play, host }) => resolve(play.group.inventory.fileOf(host.node)),
  inventory_dir: ({ play, host }) => dirname(resolve(play.group.inventory.fileOf(host.node))),
  // A plan forecasts the real run, so roles must not take the way that they keep for Ansible's check mode.
  ansible_check_mode: () => false,
  ansible_diff_mode: () => false,
  ansible_verbosity: () => 0,
  ansible_version: () => VERSION,
  ansible_run_tags: ({ play }) => play.group.tags.run,
  ansible_skip_tags: ({ play }) => play.group.tags.skip,
  ansible_play_name: ({ play }) => play.group.play.name,
  ansible_play_batch: active,
  play_hosts: active,
  ansible_play_hosts_all: members,
  ansible_play_hosts: (place) => {
    const { hosts, access } = place.walk;
    const failed = [...hosts.values()]
      .filter(({ failure, node }) => failure ?? access.hasFailed?.(node))
      .map(({ node }) => node.name);
    return members(place).filter((name) => !failed.includes(name));
  },
  role_names: roleNames,
  ansible_role_names: roleNames,
  ansible_play_role_names: roleNames,
  role_name: ({ frame }) => frame.roles.at(-1)?.name.replace(/^\w+\.\w+\./, ''),
  ansible_role_name: ({ frame }) => frame.roles.at(-1)?.name,
  role_path: ({ frame }) => frame.roles.at(-1)?.folder,
  ansible_parent_role_names: (place) => parents(place)?.map(({ name }) => name),
  ansible_parent_role_paths: (place) => parents(place)?.map(({ folder }) => folder),
  ansible_search_path: (place) => searchFolders(place),
};

/** An inventory or a play may set these. */
const CONNECTION: Record<string, (place: Place) => unknown> = {
  ansible_host: ({ host }) => host.node.address,
  ansible_user: ({ host }) => host.node.ssh.user,
  ansible_port: ({ host }) => host.node.ssh.port,
  ansible_connection: ({ host }) => (host.node.index < 0 ? 'local' : 'ssh'),
  ansible_managed: () => 'Ansible managed',
};

export function magicVariables(place: Place): VariableSource {
  return sourceOf(MAGIC, place);
}

export function connectionVariables(place: Place): VariableSource {
  return sourceOf(CONNECTION, place);
}

/** Where a step's relative paths start, in order. */
export function searchFolders({ frame, play }: Pick<Place, 'frame' | 'play'>): string[] {
  const own = frame.around.at(-1)?.origin.folder ?? [];
  return [
    ...new Set([frame.roles.map(({ folder }) => folder).toReversed(), own, play.group.play.playbook.folder].flat()),
  ];
}

function sourceOf(readers: typeof MAGIC, place: Place): VariableSource {
  return {
    get(name) {
      const value = Object.hasOwn(readers, name) ? readers[name]?.(place) : undefined;
      return value === undefined ? value : computed(() => value);
    },
    keys: () => Object.keys(readers).filter((name) => readers[name]?.(place) !== undefined),
  };
}
