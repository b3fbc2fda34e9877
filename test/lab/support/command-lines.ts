import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { scratchFolder } from '../../support/scratch.ts';

/**
 * Records the command line of each program that starts on the node, and gives the function that reads them.
 * strace would stop at every system call, since its filter disables sudo.
 */
export async function recordCommandLines(lab, name) {
  const library = `${scratchFolder()}/record.so`;
  await execa`gcc -shared -fPIC -o ${library} ${import.meta.dirname}/command-lines.c`;
  const script = `cat >/usr/lib/record.so && install -m 622 /dev/null /run/command-lines &&
    echo /usr/lib/record.so >/etc/ld.so.preload`;
  await lab.exec(name, script, { input: readFileSync(library) });
  return async () => (await lab.exec(name, 'cat /run/command-lines')).stdout;
}
