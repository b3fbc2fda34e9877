import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { remember } from './collections.ts';

/** The absolute path of a file shipped in this package. Both lib/ and the bundle lie one folder below its root. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url));
}

/** A file that has moved since a release is found by its old path too, through `exports` in package.json. */
export function readPackageFile(relativePath: string): string {
  return remember(cache, relativePath, () => {
    const path = packagePath(relativePath);
    const found = existsSync(path) ? path : createRequire(import.meta.url).resolve(`provision/${relativePath}`);
    return readFileSync(found, 'utf8');
  });
}

const cache = new Map<string, string>();
