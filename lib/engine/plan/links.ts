import { unique } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { known, type Probe, probe } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';
import { editsOf } from '../../resources/file-part.ts';
import { type Difference, isInternal } from '../../resources/resource.ts';

export const LINK_REMEDY =
  'Through it, its owner could have root change any file. If it is meant to be there, name its target, or give it to root with `chown -h root`.';

/** The paths that these changes write to. */
export function pathsOf(differences: Difference[]): string[] {
  const edited = differences.flatMap((difference) => editsOf(difference).map(({ path }) => path));
  return unique([...edited, ...differences.flatMap(({ paths = [] }) => paths)]).filter((path) => !isInternal(path));
}

/** Throws when a path leads through a link whose owner is neither root nor the owner of what it points to. */
export function refuseForeignLinks(differences: Difference[]): Probe<void> {
  const paths = pathsOf(differences);
  if (paths.length === 0) return known(undefined);
  const script = `${shellScript('lib/engine/transaction/shell/links.sh', ...paths)}\nfor path; do check_links "$path" || break; done; true`;
  return probe(script, (refusal) => {
    if (refusal !== '') throw new NodeError(refusal.trim(), { remedy: LINK_REMEDY });
  });
}
