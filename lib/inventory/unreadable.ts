import type { Findings } from '../document/document.ts';
import type { Path } from '../document/shape.ts';
import { causeOf } from '../errors.ts';

export function reportUnreadable(source: Findings, path: Path, file: string, error: unknown): void {
  source.error(path, `cannot read ${file}: ${causeOf(error)}`, "A relative path starts at the inventory's folder.");
}
