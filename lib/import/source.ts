import { groupBy, unique, uniqueBy } from '../collections.ts';
import type { Parsed } from '../document/parse.ts';
import type { Problem } from '../errors.ts';

export interface ImportOptions {
  /** Copy passwords that the file spells out, in place of references to variables. */
  keepSecrets?: boolean;
}

/** The file that is imported, and what there is to say about it. */
export interface Source extends ImportOptions {
  file: string;
  text: string;
  documents: Parsed[];
  /** Those that the converter has looked at. */
  opened: Set<Parsed>;
  /** Set when a folder of Ansible inventories was named. `file` is one of them. */
  folder?: { path: string; files: string[]; notes: Problem[] };
  errors: Problem[];
  notes: Problem[];
  /** Paths of what is none of provision's business. */
  left: string[];
  /** What the inventory says although the file does not. */
  assumed: string[];
  /** The variable that stands in for each password, by its text. */
  standIns: Map<string, string>;
}

/** One warning for all that was assumed, since each is usually right. */
export function assumptionsOf({ file, assumed }: Source): Problem[] {
  if (assumed.length === 0) return [];
  const remedy = unique(assumed)
    .map((line) => `- ${line}`)
    .join('\n');
  return [{ place: file, message: 'the file does not say the following, so check what was assumed', remedy }];
}

export function leftOf({ file, left }: Source): Problem[] {
  if (left.length === 0) return [];
  return [
    {
      place: file,
      message: `not carried over, since it is not in use or provision does not manage it: ${unique(left).join(', ')}`,
    },
  ];
}

/** The same key of many nodes makes one note. */
export function mergeNotes(notes: Problem[]): Problem[] {
  const keyOf = ({ place, message }: Problem): string =>
    `${place?.replace(/^.*?:\d+:\d+/, '').replaceAll(/\[\d+\]/g, '')} ${message}`;
  return [...groupBy(notes, keyOf).values()].map((same) => {
    const [{ place, message, remedy }] = same;
    const others = uniqueBy(same, (note) => note.place ?? '').length - 1;
    return { place: others > 0 ? `${place} and ${others} more` : place, message, remedy };
  });
}
