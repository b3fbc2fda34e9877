import { execa } from 'execa';
import { harnessFile } from './paths.ts';

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export function runScript(path: string, ...args: string[]) {
  return execa('bash', [harnessFile(path), ...args], { stdin: 'ignore' });
}

/** Unlike `Promise.all`, lets every job end before it fails, so that none of them races the cleanup that follows. */
export async function inParallel<T>(items: T[], job: (item: T) => Promise<unknown>) {
  const results = await Promise.allSettled(items.map(job));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

export function announce(message: string) {
  console.error(`lab: ${message}`);
}
