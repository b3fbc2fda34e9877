import { editedFile } from '../../../resources/edit.ts';
import { effectsOf } from '../files.ts';
import { type Built, type ModuleContext, SLOT } from '../module.ts';
import { type Attributes, withAttributes } from './attributes.ts';
import { type Encoding, encodingOf } from './files/encoding.ts';

/** Undefined stands for "no file". It must be pure, and throws a NodeError for what the file lacks. */
export type TextEdit = (text: string | undefined) => string | undefined;

/** A step that works a file's text out from its present one. Such steps on one file share a transaction. */
export function editText(
  path: string,
  change: TextEdit,
  attributes: Attributes & { encoding?: Encoding },
  context: ModuleContext,
): Built {
  const resource = editedFile({
    path,
    editor: context.playbook.name,
    sensitive: context.isSensitive(),
    notify: effectsOf(path),
    edit(found) {
      const { decode, encode } = attributes.encoding ?? encodingOf(found?.content);
      const text = change(found && decode(found.content));
      return text === undefined ? text : withAttributes(found, encode(text), attributes, context.user);
    },
  });
  return { resources: [resource], placement: { slot: SLOT.files }, validates: path, mayShare: true };
}
