import type { Findings } from '../document/document.ts';
import type { Path } from '../document/shape.ts';
import { causeOf } from '../errors.ts';

export const RELATIVE_PATHS = 'A relative path starts at the folder of the inventory file that holds it.';

export function reportUnreadable(source: Findings, path: Path, file: string, error: unknown): void {
  source.error(path, `cannot read ${file}: ${causeOf(error)}`, RELATIVE_PATHS);
}
