// What the changes of earlier steps, which are still to come, will make of a path.
import { posix } from 'node:path';
import { NodeError } from '../../../../errors.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { directory } from '../../../../resources/path.ts';
import type { Resource } from '../../../../resources/resource.ts';
import type { Built } from '../../module.ts';
import type { Attributes } from '../attributes.ts';
import type { Found } from './look-at.ts';

const ON_ONE_PATH = ['file', 'edit', 'line', 'block', 'path', 'tree'];

export function willBeFolder(path: string, coming: Resource[]): boolean {
  return coming.some(
    (resource) =>
      ON_ONE_PATH.includes(resource.kind) &&
      (resource.name === path
        ? typeOf(resource) === 'directory'
        : isMade(resource) && resource.name.startsWith(`${path}/`)),
  );
}

export function willBeThere(path: string, coming: Resource[]): boolean {
  return willBeFolder(path, coming) || coming.some((resource) => resource.name === path && isMade(resource));
}

/** A package, a command or a user may bring any path. */
export function mayChange(path: string, coming: Resource[]): boolean {
  return coming.some(
    (resource) =>
      !ON_ONE_PATH.includes(resource.kind) ||
      resource.name === path ||
      resource.name.startsWith(`${path}/`) ||
      (path.startsWith(`${resource.name}/`) && typeOf(resource) !== 'directory'),
  );
}

export function lacksFolder({ path, missingFolders }: Found, coming: Resource[]): boolean {
  return missingFolders.length > 0 && !mayChange(posix.dirname(path), coming);
}

/** A file would make its folder, as root's and open to all. So the step fails unless the folder has come by then. */
export function inItsFolder(built: Built, { path, missingFolders }: Found, coming: Resource[]): Built {
  const folder = posix.dirname(path);
  if (missingFolders.length === 0 || willBeFolder(folder, coming)) return built;
  return lacking(built, `Destination directory ${folder} does not exist`, 'Create it in an earlier step.');
}

/** Its changes are shown, but not made: the step is worked out again after an earlier change, or else fails. */
export function lacking(built: Built, message: string, remedy: string): Built {
  const unmet = new NodeError(message, { remedy });
  const resources = built.resources.map(
    (resource): Resource => ({
      ...resource,
      look: (record) => mapProbe(resource.look(record), (found) => found && { ...found, operations: [], unmet }),
    }),
  );
  return { ...built, resources, placement: { ...built.placement, opens: true } };
}

/** Ansible gives the attributes to every folder that it makes on the way. */
export function newFolders(paths: string[], attributes: Attributes, user: string, coming: Resource[]): Resource[] {
  const { mode, owner = ownerOfNew(user), group = ownerOfNew(user) } = attributes;
  return paths
    .filter((path) => !willBeFolder(path, coming))
    .map((path) => directory({ path, mode: mode?.(0o755, true), owner, group }));
}

/** What root creates needs no owner set, and so takes the group of a setgid folder. */
export function ownerOfNew(user: string): string | undefined {
  return user === 'root' ? undefined : user;
}

function isMade(resource: Resource): boolean {
  return resource.rendered !== undefined || ['directory', 'link'].includes(typeOf(resource) ?? '');
}

function typeOf({ kind, desiredKey = '{}' }: Resource): string | undefined {
  return kind === 'path' ? (JSON.parse(desiredKey) as { type?: string }).type : undefined;
}
