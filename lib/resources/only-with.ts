import { allProbes, mapProbe } from '../remote/probe.ts';
import type { Resource } from './resource.ts';

/** A resource that changes only together with another one of the same step. */
export function onlyWith(cause: Resource, resource: Resource): Resource {
  const { kind, id, name, isSecret, notify } = resource;
  return {
    kind,
    id,
    name,
    isSecret,
    notify,
    desiredKey: resource.desiredKey,
    look: (record) =>
      mapProbe(allProbes([cause.look(undefined), resource.look(record)]), ([caused, own]) => caused && own),
  };
}
