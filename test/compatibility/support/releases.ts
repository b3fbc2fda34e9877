import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { scratchFolder } from '../../support/scratch.ts';

export const TODAY = fileURLToPath(new URL('../../..', import.meta.url));
export const RELEASES = join(TODAY, 'test/compatibility/releases');
export const NODES = ['lb-1', 'lb-2', 'w-1'];
export const PROXY_LOGIN = ['frozen', 'not a real p@ssword'] as const;

export function frozenReleases() {
  return readdirSync(RELEASES).map(frozenRelease);
}

export function frozenRelease(name) {
  const path = (file) => join(RELEASES, name, file);
  return {
    name,
    path,
    read: (file) => JSON.parse(readFileSync(path(file), 'utf8')),
    /** Gives a new folder with the contents of an archive: `site`, or a node's name. */
    unpack(archive) {
      const folder = scratchFolder();
      execFileSync('tar', ['--extract', '--no-same-owner', '--file', path(`${archive}.tar.gz`), '--directory', folder]);
      return folder;
    },
  };
}

/** Gives a function that runs a checkout's program in the site's folder with --json, and gives its document. */
export function operatorOf(checkout, site, wrapper: string[] = []) {
  const env = { PATH: process.env.PATH, HOME: site, PROXY_PASSWORD: PROXY_LOGIN[1], TOKEN: 'not-a-real-token' };
  return async (line) => {
    const [command, ...rest] = line.split(' ');
    const [program, ...args] = [...wrapper, process.execPath, join(checkout, 'bin/provision.js'), command, '--json'];
    const options = { cwd: site, env, extendEnv: false, stdin: 'ignore', reject: false } as const;
    const { stdout, stderr, exitCode } = await execa(program, [...args, ...rest], options);
    if (!stdout.startsWith('{')) throw new Error(`provision ${line} exited ${exitCode} without a document:\n${stderr}`);
    return { ...JSON.parse(stdout), exitCode };
  };
}

/** The lines of a frozen list that today's lacks. */
export function lostFrom(frozen, today) {
  const kept = new Set(today);
  return frozen.filter((line) => !kept.has(line));
}
