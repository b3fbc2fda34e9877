// Keeps secrets out of files that every user can read.
import {
  allProbes,
  type Difference,
  InputError,
  mapProbe,
  NodeError,
  type Resource,
  readFile,
} from '../../task-api.ts';
import type { Built } from '../modules/module.ts';

const READABLE_BY_OTHERS = 0o004;

/**
 * For each round of a step, whether what it writes changes with the secrets. That follows a value through variables,
 * loop items and filters, and passes over a secret that only a condition or another item reads.
 */
export function roundsWithSecret(rounds: Built[], withOtherSecrets: (obeysWhen: boolean) => Built[]): boolean[] {
  const contentOf = (built: Built): Buffer =>
    Buffer.concat(built.resources.flatMap(({ rendered }) => rendered?.content ?? []));
  if (rounds.every((built) => contentOf(built).length === 0)) return rounds.map(() => false);
  try {
    const chosen = withOtherSecrets(true);
    const others = (chosen.length === rounds.length ? chosen : withOtherSecrets(false)).map(contentOf);
    return rounds.map(contentOf).map((content) => content.length > 0 && !others.some((other) => other.equals(content)));
  } catch (error) {
    // A template may insist on the form of a secret.
    if (error instanceof InputError) return rounds.map((built) => contentOf(built).length > 0);
    throw error;
  }
}

/** For a step that writes a secret and gives no mode. It is refused even where the secret is in the file already. */
export function keptPrivate(resource: Resource, place: () => string): Resource {
  const path = resource.rendered?.path;
  if (path !== resource.name) return resource;
  return {
    ...resource,
    look: (memo) =>
      mapProbe(allProbes([resource.look(memo), readFile(path)]), ([difference, found]) => {
        if (!found) return difference && asNewFile(difference);
        if ((found.mode & READABLE_BY_OTHERS) === 0) return difference;
        const what = difference ? 'would put a secret into' : 'has a secret in';
        const unmet = new NodeError(
          `the step at ${place().split(': ')[0]} ${what} ${path}, which every user can read`,
          {
            remedy: `Give the step a mode: "0600" closes the file, and "0${found.mode.toString(8)}" leaves it open.`,
          },
        );
        return {
          action: 'unknown',
          summary: 'refused, unless an earlier step closes it to other users',
          operations: [],
          unmet,
          isFirm: true,
        };
      }),
  };
}

// An earlier step of the same changeset may be the one that creates it.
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
