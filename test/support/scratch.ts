import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

const root = mkdtempSync(join(tmpdir(), 'provision-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

/** A new folder with these files, removed when the tests end. An object is written as YAML. */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  }
  return folder;
}

/** The path of a new inventory, with other files beside it. */
export function inventoryFile(inventory, files = {}) {
  return join(scratchFolder({ ...files, 'inventory.yaml': inventory }), 'inventory.yaml');
}
