import { openObject } from '../document/fields.ts';
import { NodeError } from '../errors.ts';
import { known } from '../remote/probe.ts';
import { attributeChanges, haveSameContent } from './file-content.ts';
import { comparing, type Edit, type FileResource, showEdit } from './file-part.ts';
import { absolutePath, type ResourceKind, sensitivity } from './kind.ts';
import { type FileContent, kept, type Relations, relationsOf, unknownUntil } from './resource.ts';

export interface EditOptions extends Relations {
  path: string;
  /** Those who edit one file do not contend for it, so each has a record of its own. */
  editor: string;
  /** It must be pure. A NodeError says what the file lacks, which an earlier step may yet bring. */
  edit: Edit;
  sensitive?: boolean;
  /** Stands for the edit in a saved plan. */
  intent?: string;
}

type EditRecord = { path: string; sensitive: boolean };

/** Any change of a file that can be worked out from the file. Only a rollback takes it back, from the run's backup. */
export function editedFile(options: EditOptions): FileResource {
  const { path, editor, edit, intent, sensitive = false } = options;
  return {
    kind: 'edit',
    id: `edit:${editor}:${path}`,
    name: path,
    isSecret: sensitive,
    intent,
    ...relationsOf(options),
    ...comparing(path, (found, stored) => {
      let wanted: FileContent | undefined;
      try {
        wanted = edit(found);
      } catch (error) {
        if (error instanceof NodeError) return unknownUntil(error);
        throw error;
      }
      if (areAlike(found, wanted)) return undefined;
      const memo: EditRecord = { path, sensitive: sensitive || Object(stored).sensitive === true };
      return {
        action: found ? (wanted ? 'update' : 'remove') : 'create',
        ...showEdit(found, wanted, memo.sensitive),
        operations: [{ type: 'edit', path, observed: found, edit }],
        memo,
      };
    }),
  };
}

// The rollback itself puts the backup in place of these differences.
export const editKind: ResourceKind<EditRecord> = {
  name: 'edit',
  schema: openObject({ path: absolutePath, sensitive: sensitivity }),
  remove: () => known(kept('it has no backup')),
  revive: (record, { relations }) => ({
    kind: 'edit',
    id: '',
    name: record.path,
    ...relations,
    look: () => known({ ...kept('it has no backup'), memo: record }),
  }),
};

function areAlike(a: FileContent | undefined, b: FileContent | undefined): boolean {
  return a && b ? haveSameContent(a, b) && attributeChanges(a, b).length === 0 : a === b;
}
