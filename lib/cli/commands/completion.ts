import { readPackageFile } from '../../package-files.ts';
import { EXIT } from '../exit-status.ts';
import { printFile } from '../output.ts';

export function run(shell: string): number {
  printFile(readPackageFile(`lib/cli/completion/provision.${shell === 'bash' ? 'sh' : shell}`));
  return EXIT.done;
}
