// What lineinfile, blockinfile, replace and ini_file share.
import { flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { allProbes } from '../../../../remote/probe.ts';
import { attributeChanges, readAnyFile } from '../../../../resources/file-content.ts';
import { failure, type ModuleContext, question, type Result, type Work } from '../../module.ts';
import { nodePath, normalPath, required, type Values } from '../../params.ts';
import { ATTRIBUTES, withAttributes } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { withBackup } from './backup.ts';
import { mayChange } from './coming.ts';
import { encoding, encodingOf } from './encoding.ts';
import { LABELS, withLabels } from './labels.ts';
import { describePath, lookAt } from './look-at.ts';

/** The new text, and what the result says of it. */
export type Edited = { text: string | undefined; msg: string } & Result;

export const EDITING = {
  path: required(nodePath, 'dest', 'destfile', 'name'),
  encoding,
  ...ATTRIBUTES,
  ...LABELS,
  backup: flag(),
};

export interface Editor {
  edit: (text: string | undefined) => Edited;
  /** Ansible's message, if the file has to exist. */
  whenMissing?: string | false;
}

export function editStep(values: Values<typeof EDITING>, { edit, whenMissing }: Editor, context: ModuleContext): Work {
  const path = normalPath(values.path);
  const change = (text: string | undefined): string | undefined => {
    if (text !== undefined || !whenMissing) return edit(text).text;
    throw new NodeError(`${path} does not exist`, { remedy: 'Check the path, or have the file created.' });
  };
  const built = withLabels(editText(path, change, values, context), path, values);
  if (!context.needsResult) return built;

  // The result tells what was done, which only the file as it was can show.
  return question(allProbes([lookAt(path), readAnyFile(path)]), {
    about: [path],
    isGuess: true,
    next([{ followed }, found], coming) {
      if (followed?.type === 'directory') return failure(`Path ${path} is a directory !`, { rc: 256 });
      if (!found && whenMissing) return mayChange(path, coming) ? built : failure(whenMissing, { rc: 257 });
      if (found?.bulk) return built;
      const before = found && (values.encoding ?? encodingOf(found.content)).decode(found.content);
      const { text: _, ...result } = edit(before);
      const wanted = withAttributes(found, Buffer.alloc(0), values, context.user);
      const changes = attributeChanges(found ?? withAttributes(found, wanted.content, {}, context.user), wanted);
      const attributes = changes.length > 0 ? 'ownership, perms or SE linux context changed' : '';
      const msg = 'path' in result ? result.msg : [result.msg, attributes].filter(Boolean).join(' and ');
      const told = {
        ...built,
        afterwards: 'path' in result ? describePath(path) : undefined,
        result: () => ({ ...result, msg }),
      };
      return values.backup ? withBackup(told, path, 'backup' in result ? 'backup' : undefined) : told;
    },
  });
}

/** Each with its line break. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** As Python reads a text. An edit that changes something therefore leaves only \n. */
export function withUnixBreaks(text: string): string {
  return text.replaceAll(/\r\n?/g, '\n');
}

export function terminated(line: string): string {
  return line.endsWith('\n') ? line : `${line}\n`;
}
