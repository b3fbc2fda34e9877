import { NodeError } from '../errors.ts';
import { shellScript } from './quote.ts';

export function batchScript(paths: string[]): string {
  return readingScript('lib/remote/shell/read-files.sh', ...paths);
}

/** Like `shellScript`, for a file that calls `confirm_absent`. */
export function readingScript(packageFile: string, ...args: (string | number)[]): string {
  return `${shellScript('lib/remote/shell/absent.sh')}\n${shellScript(packageFile, ...args)}`;
}

/**
 * For each path: nothing when it is missing, and otherwise a line of attributes followed by the content.
 * Undefined when a file changed its size while it was read.
 */
export function splitBatch(paths: string[], output: Buffer): Map<string, Buffer> | undefined {
  let offset = 0;
  const nextLine = (): string => output.toString('utf8', offset, (offset = output.indexOf('\n', offset) + 1) - 1);
  const presence = nextLine();
  if (presence.includes('x')) {
    throw new NodeError(`${paths[presence.indexOf('x')]} is not a regular file`, { remedy: 'Move it out of the way.' });
  }
  const headers = paths.filter((_, index) => presence[index] === '1').map((path) => ({ path, line: nextLine() }));
  const files = new Map<string, Buffer>();
  for (const { path, line } of headers) {
    const attributes = Buffer.from(`${line.slice(line.indexOf(' ') + 1)}\n`);
    files.set(path, Buffer.concat([attributes, output.subarray(offset, (offset += Number.parseInt(line, 10)))]));
  }
  return offset === output.length ? files : undefined;
}
