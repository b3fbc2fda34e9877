import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The absolute path of a file shipped in this package. Both lib/ and the bundle lie one folder below its root. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url));
}

export function readPackageFile(relativePath: string): string {
  const text = cache.get(relativePath) ?? readFileSync(packagePath(relativePath), 'utf8');
  cache.set(relativePath, text);
  return text;
}

const cache = new Map<string, string>();
