// Which version of a program a node has or would get, and whether that is new enough.
import {
  allProbes,
  field,
  mapProbe,
  NodeError,
  type Probe,
  probe,
  type Resource,
  type Static,
  shellScript,
} from '../../lib/task-api.ts';

const { flag, object, optional, text } = field;

/** Without `version`, an installed program is new enough, and of a missing one the node has no package list. */
export const versionSchema = object({ isInstalled: flag(), version: optional(text()) });
export type FoundVersion = Static<typeof versionSchema>;

export interface Requirement {
  version: string;
  /** What needs it, as a noun. */
  feature: string;
  /** How to do without it, in the imperative. */
  otherwise?: string;
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

/** Asks nothing of a program whose `config` matches `pattern`, which stands for the newest feature that matters. */
export function readVersion(program: string, config: string, pattern: string): Probe<FoundVersion> {
  const script = withVersion(program, shellScript('tasks/versions/shell/read-version.sh', config, pattern));
  return probe(script, (output) => {
    const [state, version] = output.trim().split(' ');
    return { isInstalled: state !== 'offered', version };
  });
}

/** Throws for the first requirement that is not met, so the highest must come first. */
export function refuseOlder(title: string, found: FoundVersion, requirements: Requirement[]): void {
  const { version, isInstalled } = found;
  const unmet = version && requirements.find((requirement) => isOlder(version, requirement.version));
  if (!unmet) return;
  const source = isInstalled ? 'the node has' : "the node's package lists offer";
  const orRefresh = isInstalled ? '' : ' If its repositories have a newer one by now, refresh the lists.';
  throw new NodeError(`${source} ${title} ${version}, and ${needOf(unmet)}`, {
    remedy: remedyFor(title, unmet) + orRefresh,
  });
}

/**
 * The package of a program, refused in the plan when it is too old. A node without package lists cannot tell, and
 * checks before it installs. `beforeInstall` is what the planned configuration then takes for granted.
 */
export function requireVersion(
  title: string,
  resource: Resource,
  found: Probe<FoundVersion>,
  requirements: Requirement[],
  beforeInstall = requirements[0],
): Resource {
  if (!beforeInstall) return resource;
  const check = {
    type: 'step',
    label: `check the version of ${resource.name}`,
    script: withVersion(
      resource.name,
      shellScript('tasks/versions/shell/check-offer.sh', beforeInstall.version, needOf(beforeInstall)),
    ),
    early: true,
    timeoutSeconds: 600,
    remedy: remedyFor(title, beforeInstall),
  } as const;
  return {
    ...resource,
    look: (record) =>
      mapProbe(allProbes([resource.look(record), found]), ([difference, version]) => {
        refuseOlder(title, version, requirements);
        if (!difference || version.isInstalled || version.version) return difference;
        return { ...difference, operations: [check, ...difference.operations] };
      }),
  };
}

function needOf({ feature, version }: Requirement): string {
  return `${feature} needs ${version} or later`;
}

function remedyFor(title: string, { version, otherwise }: Requirement): string {
  return `Install ${title} ${version} or later on the node first${otherwise ? `, or ${otherwise}` : ''}.`;
}

function withVersion(program: string, script: string): string {
  return `${shellScript('tasks/versions/shell/version.sh', program)}\n${script}`;
}
