import { dirname, isAbsolute, resolve } from 'node:path';
import { groupBy, uniqueBy } from '../collections.ts';
import type { Parsed } from '../document/parse.ts';
import type { Problem } from '../errors.ts';

export interface ImportOptions {
  /** Copy passwords that the file spells out, in place of references to variables. */
  keepSecrets?: boolean;
}

/** The file that is imported, and what there is to say about it. */
export class Source {
  readonly file: string;
  readonly text: string;
  readonly documents: Parsed[];
  readonly options: ImportOptions;
  readonly errors: Problem[] = [];
  /** The variable that stands in for each password, by its text. */
  readonly standIns = new Map<string, string>();
  readonly #notes: (Problem & { key: string })[] = [];

  constructor(file: string, text: string, documents: Parsed[], options: ImportOptions) {
    this.file = file;
    this.text = text;
    this.documents = documents;
    this.options = options;
  }

  note(problem: Problem): void {
    // The same key of many nodes makes one note.
    const key = problem.place?.replace(/^.*?:\d+:\d+/, '').replaceAll(/\[\d+\]/g, '');
    this.#notes.push({ ...problem, key: `${key} ${problem.message}` });
  }

  fail(problem: Problem): void {
    if (!this.errors.some(({ place }) => place === problem.place) && this.errors.length < 100)
      this.errors.push(problem);
  }

  notes(): Problem[] {
    return [...groupBy(this.#notes, ({ key }) => key).values()].map((same) => {
      const [{ place, message, remedy }] = same;
      const others = uniqueBy(same, (note) => note.place ?? '').length - 1;
      return { place: others > 0 ? `${place} and ${others} more` : place, message, remedy };
    });
  }

  /** A path of the file's, as an inventory saved in the working folder must spell it. */
  localPath(path: string): string {
    const folder = resolve(dirname(this.file));
    return isAbsolute(path) || path.startsWith('~') || folder === process.cwd() ? path : resolve(folder, path);
  }
}
