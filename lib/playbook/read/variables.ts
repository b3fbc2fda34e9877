import type { Findings } from '../../document/document.ts';
import type { Path } from '../../document/shape.ts';

export interface Variable {
  value: unknown;
  /** Where it is set. */
  place: () => string;
  /** In place of `value`: data that is no template, such as a result. It may not be known yet. */
  read?: () => unknown;
  isSecret?: boolean;
}

/** Variables that need not all be at hand. */
export interface VariableSource {
  get(name: string): Variable | undefined;
  keys(): Iterable<string>;
}

export type Variables = Map<string, Variable>;

export function variablesAt(findings: Pick<Findings, 'placeOf'>, path: Path, values: object = {}): Variables {
  return new Map(
    Object.entries(values).map(([name, value]) => [name, { value, place: () => findings.placeOf([...path, name]) }]),
  );
}

/** Data that is taken as it is. */
export function fixed(value: unknown, isSecret = false): Variable {
  return computed(() => value, isSecret);
}

export function computed(read: () => unknown, isSecret = false): Variable {
  return { value: undefined, place: () => '', read, isSecret };
}

/** Like `mergeVariables`, without copying. */
export function layered(layers: VariableSource[]): VariableSource {
  return {
    get(name) {
      for (let index = layers.length - 1; index >= 0; index--) {
        const variable = layers[index]?.get(name);
        if (variable) return variable;
      }
      return undefined;
    },
    keys: () => new Set(layers.flatMap((layer) => [...layer.keys()])),
  };
}

/** The later ones win. A value is replaced whole. */
export function mergeVariables(...layers: Variables[]): Variables {
  return new Map(layers.flatMap((layer) => [...layer]));
}
