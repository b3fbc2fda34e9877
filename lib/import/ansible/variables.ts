import { templates } from '../templates.ts';
import type { Value } from '../value.ts';
import type { Group, Model, Variables } from './model.ts';
import type { VarsFolder } from './vars-folders.ts';

export const KUBESPRAY_GROUP = 'k8s_cluster';

export interface VarsFolders {
  groups: VarsFolder;
  hosts: VarsFolder;
}

/** A host as a play sees it. */
export interface HostView {
  name: string;
  place: Value;
  /** With "_" for "-", as Ansible wants them. */
  groups: string[];
  /** All its groups, and all that sets its variables. Later ones win. */
  ancestors: Group[];
  layers: Variables[];
  /** The first of these variables that is set. */
  get: (...names: string[]) => Value;
  names(): string[];
}

/** Applies Ansible's order of precedence, with group_vars and host_vars from beside the inventory. */
export function viewsOf(model: Model, folders: VarsFolders): HostView[] {
  return [...model.hosts.values()].map((host) => {
    const groups = model.groupsOf(host);
    const layers = [
      ...groups.map(({ variables }) => variables),
      ...groups.map(({ name }) => folders.groups.of(name)),
      host.variables,
      folders.hosts.of(host.name),
    ];
    // kubespray's playbooks make this group if the inventory lacks it, and its variables describe the cluster.
    const isAdded = !model.has(KUBESPRAY_GROUP) && groups.some(({ name }) => /^kube_(control_plane|node)$/.test(name));
    const inPlay = (
      isAdded ? layers.toSpliced(groups.length + 1, 0, folders.groups.of(KUBESPRAY_GROUP)) : layers
    ).filter(({ size }) => size > 0);
    const find = (name: string): Value | undefined => inPlay.findLast((layer) => layer.has(name))?.get(name)?.value;
    const own = new Map([
      ['inventory_hostname', host.name],
      ['inventory_hostname_short', host.name.split('.')[0]],
    ]);
    const expand = templates((name) => own.get(name) ?? find(name)?.data);
    return {
      name: host.name,
      place: host.place,
      groups: groups.map(({ name }) => name.toLowerCase().replaceAll('-', '_')),
      ancestors: groups,
      layers,
      get: (...names) =>
        names
          .map(find)
          .find((value) => value?.exists)
          ?.expandedBy(expand) ?? host.place.nothing(),
      names: () => inPlay.flatMap((layer) => [...layer.keys()]),
    };
  });
}
