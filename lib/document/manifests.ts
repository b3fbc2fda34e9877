import { InputError } from '../errors.ts';
import { parseYamlStream } from './parse.ts';
import { isRecord, type Path } from './shape.ts';
import { readSource } from './text-file.ts';

/** A Kubernetes object, with all its values as text. */
export interface Manifest {
  kind: string;
  data: unknown;
  placeOf(path: Path): string;
}

/** The objects in a file, whether they are documents of their own or the items of a List. */
export function readManifests(file: string, remedy?: string): Manifest[] {
  return parseYamlStream(readSource(file, remedy), file, { foreign: true }).flatMap((document) => {
    const objectsAt = (data: unknown, base: Path, inherited: string): Manifest[] => {
      if (!isRecord(data)) return [];
      const kind = typeof data.kind === 'string' ? data.kind : inherited;
      if (!kind.endsWith('List') || !Array.isArray(data.items))
        return [{ kind, data, placeOf: (path) => document.locate([...base, ...path]).place }];
      return data.items.flatMap((item, index) => objectsAt(item, [...base, 'items', index], kind.replace(/List$/, '')));
    };
    if (document.recoverableErrors.length > 0) throw new InputError(...document.recoverableErrors);
    return objectsAt(document.value, [], '');
  });
}
