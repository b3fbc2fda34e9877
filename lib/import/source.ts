import { groupBy, uniqueBy } from '../collections.ts';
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
  /** Set when a folder of Ansible inventories was named. `file` is one of them. */
  folder?: { path: string; files: string[]; notes: Problem[] };
  errors: Problem[];
  notes: Problem[];
  /** The variable that stands in for each password, by its text. */
  standIns: Map<string, string>;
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
