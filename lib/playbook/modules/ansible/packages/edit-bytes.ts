import { editedFile } from '../../../../resources/edit.ts';
import type { Resource } from '../../../../resources/resource.ts';
import type { ModuleContext } from '../../module.ts';
import { type Attributes, withAttributes } from '../attributes.ts';

/** A file of root's that is worked out from its present bytes. Undefined stands for "no file". */
export function editBytes(
  path: string,
  change: (content: Buffer | undefined) => Buffer | undefined,
  attributes: Attributes,
  context: ModuleContext,
): Resource {
  return editedFile({
    path,
    editor: context.playbook.name,
    sensitive: context.isSensitive(),
    edit(found) {
      const content = change(found?.content);
      return content && withAttributes(found, content, attributes, 'root');
    },
  });
}
