import { allProbes, known, mapProbe, probe } from '../../../../remote/probe.ts';
import { quote, shellScript } from '../../../../remote/quote.ts';
import type { Built } from '../../module.ts';

export const BACKUP_DIFFERENCE =
  '`backup` leaves no copy beside the file, since each run keeps backups for `provision rollback`. The result names that backup.';

/** Has the result name the run's own backup of the file, under this key. */
export function withBackup(built: Built, path: string, key = 'backup_file'): Built {
  // Only a step that has changed the file may name it, and a probe cannot tell that.
  let backup = '';
  const latest = probe(shellScript('lib/playbook/modules/ansible/files/shell/last-backup.sh', quote(path)), String);
  return {
    ...built,
    afterwards: mapProbe(allProbes([built.afterwards ?? known({}), latest]), ([result, found]) => {
      backup = found;
      return result;
    }),
    result: (isChanged) => ({ ...built.result?.(isChanged), ...(isChanged && backup && { [key]: backup }) }),
  };
}
