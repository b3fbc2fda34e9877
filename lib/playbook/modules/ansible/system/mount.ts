import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { allProbes, mapProbe } from '../../../../remote/probe.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { unknownUntil } from '../../../../resources/resource.ts';
import { type UndoableDifference, undoable } from '../../../../resources/undoable.ts';
import { defineModule, type Result, SLOT } from '../../module.ts';
import { matching, nodePath, required } from '../../params.ts';
import { BACKUP } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { type FstabEntry, findEntry, withEntry, withoutEntry } from './fstab.ts';
import { type MountPoint, mounting, readMountPoint, remounting, unmounting } from './mount-point.ts';

const STATES = ['mounted', 'present', 'ephemeral', 'remounted', 'unmounted', 'absent', 'absent_from_fstab'] as const;
const field = matching(/^\P{Cc}+$/u, 'text on one line');
const count = matching(/^\d+$/, 'a number');

type State = (typeof STATES)[number];

export const mount = defineModule({
  name: 'mount',
  collection: 'ansible.posix',
  summary: 'Keeps an entry in fstab, and mounts, remounts or unmounts it.',
  differences: [
    '`absent` also removes an entry that leaves out its last two fields, which Ansible overlooks.',
    'A tmpfs that cannot be remounted fails the step, since mounting it anew would lose its files.',
  ],
  params: {
    path: required(field, 'name'),
    state: required(choice(STATES)),
    src: field,
    fstype: field,
    opts: field,
    opts_no_log: flag(),
    dump: count,
    passno: count,
    boot: flag(),
    fstab: nodePath,
    ...BACKUP,
  },
  build({ path, state, src, fstype, dump = '0', passno = '0', boot = true, fstab = '/etc/fstab', ...values }, context) {
    const isAdded = state === 'mounted' || state === 'present';
    if ((isAdded || state === 'ephemeral') && !(src && fstype))
      context.refuse('state', 'this needs "src" and "fstype"', 'Add them.');
    const opts = `${values.opts ?? 'defaults'}${boot ? '' : ',noauto'}`;
    const entry = { src: src ?? '', path, fstype: fstype ?? '', opts, dump, passno };
    const edit = (text: string | undefined): string | undefined =>
      isAdded ? withEntry(text, entry) : state.startsWith('absent') ? withoutEntry(text, { path, src }) : text;
    const isSensitive = (): boolean => values.opts_no_log === true || context.isSensitive();
    const table = editText(fstab, edit, {}, { ...context, isSensitive });
    const result = (): Result => ({
      name: path,
      src,
      fstype,
      dump,
      passno,
      fstab,
      boot: boot ? 'yes' : 'no',
      backup_file: '',
      ...(!values.opts_no_log && { opts }),
    });
    // A swap area has a word in place of a path.
    if (state === 'present' || state === 'absent_from_fstab' || (state === 'absent' && !path.startsWith('/')))
      return { ...table, result };
    if (!path.startsWith('/')) context.refuse('path', 'expected an absolute path');

    const look = mapProbe(allProbes([readMountPoint(path), readFile(fstab)]), ([point, file]) => {
      const text = file?.content.toString();
      return changeMount(state, point, entry, findEntry(text, { path }), edit(text) !== text);
    });
    const point = undoable({
      id: `mount:${path}`,
      name: `mount point ${path}`,
      request: { state, entry, fstab },
      look: () => look,
    });
    return {
      resources: [...(state === 'mounted' || state === 'absent' ? table.resources : []), point],
      // It goes by the table as it is before this step, and later steps go by what it has mounted.
      placement: { slot: SLOT.scripts, opens: true, closes: 'mounts' },
      result,
    };
  },
});

function changeMount(
  state: State,
  point: MountPoint,
  wanted: FstabEntry,
  listed: FstabEntry | undefined,
  isEdited: boolean,
): UndoableDifference | undefined {
  const { path, mounted } = point;
  if (state === 'unmounted') return unmounting(point, listed, false);
  if (state === 'absent') return isEdited ? unmounting(point, listed, true) : undefined;
  if (state === 'remounted') {
    const isPlain = wanted.opts === 'defaults';
    if (!mounted && listed && isPlain) return mounting(point, listed);
    return remounting(point, listed, (isPlain && listed) || wanted.opts, isPlain);
  }
  if (!mounted) return mounting(point, wanted);
  if (state === 'mounted') return isEdited ? remounting(point, listed, wanted, true) : undefined;
  if (mounted.src === wanted.src || /\br?bind\b/.test(wanted.opts)) return remounting(point, undefined, wanted, true);
  const remedy = 'Unmount it in an earlier step, or choose another path.';
  return unknownUntil(new NodeError(`${path} is already mounted with a different source`, { remedy }));
}
