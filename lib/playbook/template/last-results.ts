// A costly template, such as a list of all nodes, is not run again for a node that gives it the same variables.
import { type LookUp, stepsSoFar } from './rendering.ts';

const COSTLY_STEPS = 2000;

/** All that a template can read. */
export interface Sources {
  lookup: (name: string) => unknown;
  lookUp?: LookUp;
  load?: (name: string) => string | undefined;
}

type Read = [name: string, value: unknown];

export class LastResults<Key> {
  readonly #results = new Map<Key, { reads: Read[]; text: string }>();

  /** `render` must read through the sources that it gets, and hand its result to `note` before it returns. */
  of<T>(key: Key, sources: Sources, render: (sources: Sources, note: (result: T) => T) => T): T | string {
    const last = this.#results.get(key);
    if (last?.reads.every((read) => isSame(read, sources))) return last.text;
    const reads: Read[] = [];
    // Files and programs may answer differently next time, and so may a variable that has failed.
    let unsure = 0;
    const noting = <Args extends unknown[], Result>(reach?: (...args: Args) => Result): typeof reach =>
      reach && ((...args) => (unsure++, reach(...args)));
    const lookup = (name: string): unknown => {
      unsure++;
      const value = sources.lookup(name);
      if (Object.isFrozen(value)) unsure--;
      reads.push([name, value]);
      return value;
    };
    return render({ lookup, lookUp: noting(sources.lookUp), load: noting(sources.load) }, (text) => {
      if (unsure === 0 && typeof text === 'string' && stepsSoFar() > COSTLY_STEPS)
        this.#results.set(key, { reads, text });
      return text;
    });
  }
}

function isSame([name, value]: Read, { lookup }: Sources): boolean {
  try {
    return lookup(name) === value;
  } catch {
    // Running the template gives the error its line.
    return false;
  }
}
