// Finds what someone has changed since a run, and what a rollback of that run would therefore lose.
import { unique } from '../../collections.ts';
import { allProbes, mapProbe, type Probe } from '../../remote/probe.ts';
import { type Fingerprint, fingerprintOf, matches, readAnyFile, verified } from '../../resources/file-content.ts';
import type { Difference, FileContent, FileEdit } from '../../resources/resource.ts';
import type { SettingMemo } from '../../resources/setting.ts';
import { SETTINGS } from '../../resources/settings.ts';
import type { Item } from '../observe.ts';
import type { ResourceRecord } from '../state.ts';
import type { Earlier, UndoneTurn } from './earlier.ts';
import { isInternal } from './manifests.ts';

/** What the runs left on a node. */
export interface Left {
  /** By the path of a `new.N`. Only those that are intact. */
  contents: Map<string, FileContent>;
  /** The ids of folders, links and users that are no longer as their records say. */
  changedSettings: Set<string>;
}

// A unit that has stopped or a module that was loaded is nobody's work.
const WRITTEN_SETTINGS = ['path', 'user'];

export function readLeft({ turns, current }: Earlier, records: ResourceRecord[]): Probe<Left> {
  const copies = turns.flatMap(({ folder, manifest }) =>
    manifest.files.flatMap(({ path, after }, index) => {
      // A file that is as the turn left it needs no closer look.
      const isNeeded = after && !isInternal(path) && !matches(current.get(path), after);
      return isNeeded ? [{ copy: `${folder}/new.${index}`, after }] : [];
    }),
  );
  const contents = copies.map(({ copy, after }) =>
    mapProbe(readAnyFile(copy), (found) => [copy, verified(found, after)] as const),
  );
  const settings = records.flatMap(({ id, kind, memo }) => {
    const setting = WRITTEN_SETTINGS.includes(kind) ? SETTINGS[kind] : undefined;
    if (!setting) return [];
    const { name, wanted } = memo as SettingMemo;
    return mapProbe(setting.read(name, wanted), (live) => (setting.change(name, live, wanted, false) ? [id] : []));
  });
  return mapProbe(allProbes([allProbes(contents), allProbes(settings)]), ([found, changed]) => ({
    contents: new Map(found.flatMap(([copy, file]) => (file ? [[copy, file] as const] : []))),
    changedSettings: new Set(changed.flat()),
  }));
}

export function hasChanged(
  { manifest }: UndoneTurn,
  { id, owner, name }: Pick<Item, 'id' | 'owner' | 'name'>,
): boolean {
  return manifest.resources.some((changed) =>
    changed.id === undefined ? changed.owner === owner && changed.name === name : changed.id === id,
  );
}

/** The content that the last of the turns gave a file. */
export function contentLeft(path: string, turns: UndoneTurn[], { contents }: Left): FileContent | undefined {
  const last = lastWrite(path, turns);
  return last && contents.get(last.copy);
}

/**
 * The names of what this change of the rollback would take from someone, and of files for which that cannot be told.
 * `isSwitched` says whether a file differs from what the runs left only by today's switches.
 */
export function lossesBy(
  item: Item,
  { operations }: Difference,
  earlier: Earlier,
  left: Left,
  isSwitched: (path: string, found: FileContent | undefined) => boolean,
): { lost: string[]; unknown: string[] } {
  const own = earlier.turns.filter((turn) => hasChanged(turn, item));
  const isPart = /^(block|line):/.test(item.id);
  const edits = operations.filter((operation) => operation.type === 'edit').filter(({ path }) => !isInternal(path));
  const verdictOn = (edit: FileEdit): 'lost' | 'unknown' | undefined => {
    const { path, observed } = edit;
    const result = edit.edit(observed);
    // Other resources may have changed their own parts of the file since.
    const last = (isPart ? lastWrite(path, own) : undefined) ?? lastWrite(path, earlier.turns);
    if (!last || matches(observed, result && fingerprintOf(result))) return undefined;
    const accepted = [...last.versions, ...(lastWrite(path, earlier.switches)?.versions ?? [])];
    if (accepted.some((version) => matches(observed, version)) || isSwitched(path, observed)) return undefined;
    if (last.isUnknown) return 'unknown';
    const before = left.contents.get(last.copy);
    return isPart && before && !losesLines(before, observed, result) ? undefined : 'lost';
  };
  const verdicts = edits.map((edit) => ({ path: edit.path, verdict: verdictOn(edit) }));
  const pathsWith = (wanted: string): string[] =>
    unique(verdicts.filter(({ verdict }) => verdict === wanted).map(({ path }) => path));
  const isChangedSetting = left.changedSettings.has(item.id) && operations.length > 0;
  return { lost: [...pathsWith('lost'), ...(isChangedSetting ? [item.name] : [])], unknown: pathsWith('unknown') };
}

interface Write {
  copy: string;
  /** What the file may be if nobody has touched it since. */
  versions: (Fingerprint | undefined)[];
  isUnknown: boolean;
}

function lastWrite(path: string, turns: UndoneTurn[]): Write | undefined {
  return turns
    .flatMap(({ folder, outcome, manifest }) =>
      manifest.files.flatMap(({ before, after, isUnknown = false, ...file }, index) => {
        if (file.path !== path) return [];
        const versions = [...(isUnknown ? [] : [after]), ...(outcome === 'committed' ? [] : [before])];
        return [{ copy: `${folder}/new.${index}`, versions, isUnknown }];
      }),
    )
    .at(-1);
}

// Whether the edit drops a line that the run did not write.
function losesLines(left: FileContent, observed: FileContent | undefined, result: FileContent | undefined): boolean {
  const linesOf = (file: FileContent | undefined): Set<string> => new Set(file?.content.toString('latin1').split('\n'));
  const [written, kept] = [linesOf(left), linesOf(result)];
  return [...linesOf(observed)].some((line) => line.trim() !== '' && !written.has(line) && !kept.has(line));
}
