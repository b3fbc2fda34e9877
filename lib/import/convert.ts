import { uniqueBy } from '../collections.ts';
import { readSource } from '../document/text-file.ts';
import { InputError, type Problem } from '../errors.ts';
import { FORMATS, type Format, recognise } from '../inventory/formats.ts';
import { inventoryFolder } from './ansible/folder.ts';
import { type Draft, printDraft } from './print.ts';
import { assumptionsOf, type ImportOptions, leftOf, mergeNotes, type Source } from './source.ts';

interface Converter {
  convert(source: Source): Draft;
  /** How to keep the old tool from overwriting what provision writes. */
  handover: string;
}

const CONVERTERS: Record<Format['id'], () => Promise<Converter>> = {
  kubemarine: () => import('./kubemarine/index.ts'),
  furyctl: () => import('./furyctl/index.ts'),
  k0sctl: () => import('./k0sctl.ts'),
  routes: () => import('./routes/index.ts'),
  ansible: () => import('./ansible/index.ts'),
};

export interface Imported {
  yaml: string;
  /** False for a section that is to be added to an inventory. */
  isWhole: boolean;
  /** What was not carried over, or needs the user's hand. */
  notes: Problem[];
  /** What stays with the old tool. */
  left: Problem[];
  handover: string;
}

/** Converts another tool's file. It reads local files and the environment, downloads nothing, and runs only a vault password script. */
export async function importFile(path: string, options: ImportOptions = {}): Promise<Imported> {
  const folder = inventoryFolder(path);
  const file = folder?.main ?? path;
  const text = readSource(file);
  const { format, documents, syntaxError } = recognise(text, file);
  if (!format) throw syntaxError ?? new InputError({ place: file, ...whyNotRecognised(file, text) });
  const converter = await CONVERTERS[format.id]();
  const source: Source = {
    ...options,
    file,
    text,
    documents,
    folder,
    errors: [],
    notes: [],
    opened: new Set(),
    left: [],
    assumed: [],
    standIns: new Map(),
  };
  const draft = converter.convert(source);
  // Ansible's YAML has a reader of its own, which refuses a second document.
  if (format.id !== 'ansible')
    for (const unread of documents.filter((document) => !source.opened.has(document)))
      source.notes.push({ place: unread.locate([]).place, message: 'not carried over: this YAML document' });
  const errors = uniqueBy(source.errors, ({ place }) => place ?? '');
  if (errors.length > 0) throw new InputError(...errors.slice(0, 100));
  return {
    yaml: printDraft(draft, `Imported from ${folder && folder.files.length > 1 ? path : file}, ${format.name}.`),
    isWhole: 'nodes' in draft,
    notes: [...mergeNotes(source.notes), ...assumptionsOf(source)],
    left: leftOf(source),
    handover: converter.handover,
  };
}

function whyNotRecognised(file: string, text: string): Problem {
  if (text.startsWith('#!'))
    return {
      message: 'this is a program, and import runs nothing',
      remedy: 'For a dynamic inventory, import the output of `ansible-inventory --list`.',
    };
  if (text.startsWith('$ANSIBLE_VAULT'))
    return { message: 'the file is encrypted', remedy: 'Import the output of `ansible-vault view`.' };
  if (/^nodes:/m.test(text))
    return { message: 'this looks like an inventory of provision already', remedy: `Run: provision validate ${file}` };
  return {
    message: text.trim() === '' ? 'the file is empty' : 'the format is not recognised',
    remedy: `Name one of these: ${FORMATS.map(({ name }) => name).join(', ')}.`,
  };
}
