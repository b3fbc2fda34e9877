// Keeps a step's secrets out of the plan, and out of files that every user can read.
import { NodeError } from '../../errors.ts';
import { allProbes, mapProbe } from '../../remote/probe.ts';
import type { WholeFile } from '../../resources/file.ts';
import { readFile } from '../../resources/file-content.ts';
import { type FileResource, isFileResource } from '../../resources/file-part.ts';
import type { Difference, FileContent, Resource } from '../../resources/resource.ts';
import type { Built, StepDifference } from '../modules/module.ts';
import type { EvaluatedStep } from './model.ts';

const READABLE_BY_OTHERS = 0o004;

/**
 * Whether what a step writes changes with the secrets. That follows a value through variables, loop items and filters,
 * and passes over a secret that only a condition or another item reads. `others` are its iterations with other secrets.
 */
export function writesSecret(built: Built, others: () => Built[]): boolean {
  const contentOf = ({ resources }: Built): Buffer =>
    Buffer.concat(resources.flatMap(({ rendered }) => rendered?.content ?? []));
  const content = contentOf(built);
  return content.length > 0 && !others().some((other) => contentOf(other).equals(content));
}

export function protectedResources({ resources, isSensitive, placeholder, exposedAt }: EvaluatedStep): Resource[] {
  return resources
    .map((resource) => (exposedAt && isFileResource(resource) ? keptPrivate(resource, exposedAt) : resource))
    .map((resource) => (isSensitive ? hidden(resource, placeholder) : resource));
}

// Files and commands hide themselves. A filter may have garbled the placeholder that marks a file as unchecked.
function hidden(resource: Resource, placeholder: string | undefined): Resource {
  const { rendered, kind } = resource;
  const isGarbled = rendered && placeholder && !rendered.content.includes(placeholder);
  const showsValues = ['sysctl', 'user', 'path'].includes(kind);
  return {
    ...resource,
    rendered: isGarbled ? { ...rendered, content: Buffer.from(`${placeholder}\n`) } : rendered,
    look: (record) =>
      mapProbe(resource.look(record), (found) => (found && showsValues ? { ...found, summary: 'hidden' } : found)),
  };
}

/** For a step that writes a secret and gives no mode. It is refused even where the secret is in the file already. */
function keptPrivate(resource: FileResource, place: () => string): FileResource {
  const path = resource.name;
  const refusal = (what: string, mode: number): NodeError =>
    new NodeError(`the step at ${place().split(': ')[0]} ${what} ${path}, which every user can read`, {
      remedy: `Give the step a mode: "0600" closes the file, and "0${mode.toString(8)}" leaves it open.`,
    });
  // Another step that is merged with this one may have given the mode.
  const given = (resource as Partial<WholeFile>).options?.mode;
  if (given !== undefined && given & READABLE_BY_OTHERS) throw refusal('would put a secret into', given);
  if (given !== undefined) return resource;

  const judge = (difference: Difference | undefined, found: FileContent | undefined): StepDifference | undefined => {
    if (!found) return difference && asNewFile(difference);
    if ((found.mode & READABLE_BY_OTHERS) === 0) return difference;
    return {
      action: 'unknown',
      summary: 'refused, unless an earlier step closes it to other users',
      operations: [],
      unmet: refusal(difference ? 'would put a secret into' : 'has a secret in', found.mode),
      isFirm: true,
    };
  };
  return {
    ...resource,
    compareWith: (found, record) => judge(resource.compareWith(found, record), found),
    look: (record) => mapProbe(allProbes([resource.look(record), readFile(path)]), (answers) => judge(...answers)),
  };
}

// An earlier step of the same transaction may be the one that creates it.
function asNewFile(difference: Difference): Difference {
  return {
    ...difference,
    operations: difference.operations.map((operation) => {
      if (operation.type !== 'edit') return operation;
      const edit: typeof operation.edit = (current) => {
        const edited = operation.edit(current);
        return edited && edited.mode & READABLE_BY_OTHERS ? { ...edited, mode: 0o600 } : edited;
      };
      return { ...operation, edit };
    }),
  };
}
