import type { Findings } from '../../document/document.ts';
import type { Path } from '../../document/shape.ts';

export interface Variable {
  value: unknown;
  /** Where it is set. */
  place: () => string;
}

export type Variables = Map<string, Variable>;

export function variablesAt(findings: Pick<Findings, 'placeOf'>, path: Path, values: object = {}): Variables {
  return new Map(
    Object.entries(values).map(([name, value]) => [name, { value, place: () => findings.placeOf([...path, name]) }]),
  );
}

/** The later ones win. A value is replaced whole. */
export function mergeVariables(...layers: Variables[]): Variables {
  return new Map(layers.flatMap((layer) => [...layer]));
}
