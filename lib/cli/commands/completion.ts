import { readPackageFile } from '../../package-files.ts';
import { printFile } from '../output.ts';

export function run(shell: string): void {
  printFile(readPackageFile(`lib/cli/completion/provision.${shell === 'bash' ? 'sh' : shell}`));
}
