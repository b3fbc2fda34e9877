import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { scratchFolder } from '../support/scratch.ts';

/** A shell on this machine that finds only the programs in `PATH`. `rewrite` can point a script at a scratch folder. */
export const shellWith = (PATH, rewrite = (script) => script) => ({
  async run(script) {
    const { stdout, stderr, exitCode } = await execa('/bin/sh', ['-c', rewrite(script)], {
      env: { PATH, LC_ALL: 'C' },
      extendEnv: false,
      stripFinalNewline: false,
      stdin: 'ignore',
      reject: false,
    });
    return { stdout: Buffer.from(stdout), stderr, status: exitCode };
  },
});

/** A folder for PATH with these scripts, and with the real programs that are named. */
export function standIns(scripts: Record<string, string>, real: string[] = []) {
  const folder = scratchFolder(
    Object.fromEntries(Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  for (const name of real) symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return folder;
}

/** The message and remedy with which a promise is rejected. */
export const failureOf = (promise) =>
  promise.then(
    () => 'no failure',
    ({ message, remedy }) => `${message} ${remedy}`,
  );
