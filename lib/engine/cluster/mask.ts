// The one place where text leaves the engine. Whatever a run reports, emits or throws passes through here.
import { InputError } from '../../errors.ts';
import { type Secret, valueAtHand } from '../../inventory/secrets.ts';
import { maskUrlLogins, valueMask } from '../../resources/masking.ts';
import type { RunSettings } from '../request.ts';
import type { Task } from '../task.ts';

// Programs go by these, and a password that happens to be "worker" must not garble them.
const IDENTIFIERS = new Set([
  'type',
  'status',
  'name',
  'node',
  'nodes',
  'quiet',
  'task',
  'action',
  'run',
  'found',
  'wanted',
]);
// Only here can a login be quoted. Elsewhere, hiding a password such as "ubuntu" would garble facts and paths.
const PROSE = new Set(['message', 'remedy', 'output', 'detail', 'diff', 'summary']);

/** The secrets that a run has come to know. */
export class Mask {
  readonly #values = new Set<string>();
  readonly #inProse = new Set<string>();
  #hide: Record<'data' | 'prose', (text: string) => string> | undefined;

  /** Those at hand count too: a run may meet on a node what another run has put there. */
  constructor({ inventory, tasks, secretVars = [] }: RunSettings) {
    const managed = tasks.filter(({ name }) => inventory.settings.get(name) !== undefined);
    const ofTask = (task: Task): Secret[] => task.secrets?.(inventory.settings.get(task.name)) ?? [];
    this.add([...secretVars, ...managed.flatMap(ofTask)].map(valueAtHand));
  }

  /** With `prose`, they are hidden only in messages, outputs and diffs. */
  add(values: (string | undefined)[], where: 'all' | 'prose' = 'all'): void {
    const known = where === 'prose' ? this.#inProse : this.#values;
    for (const value of values) {
      if (!value || known.has(value)) continue;
      known.add(value);
      this.#hide = undefined;
    }
  }

  /** A copy of plain data with all its text masked. */
  apply<T>(data: T): T {
    return this.#walk(data, 'data') as T;
  }

  applyToError(error: unknown): unknown {
    if (error instanceof InputError) return new InputError(...this.apply(error.problems));
    if (!(error instanceof Error)) return error;
    const [message, stack] = this.#walk([error.message, error.stack], 'prose') as [string, string];
    return message === error.message && stack === error.stack ? error : Object.assign(new Error(message), { stack });
  }

  #walk(data: unknown, kind: 'data' | 'prose'): unknown {
    if (typeof data === 'string') return (this.#hide ??= this.#prepare())[kind](data);
    if (Array.isArray(data)) return data.map((item) => this.#walk(item, kind));
    if (!data || Object.getPrototypeOf(data) !== Object.prototype) return data;
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => {
        const isIdentifier = IDENTIFIERS.has(key) && [value].flat().every(isWord);
        return [key, isIdentifier ? value : this.#walk(value, PROSE.has(key) ? 'prose' : kind)];
      }),
    );
  }

  #prepare(): Record<'data' | 'prose', (text: string) => string> {
    const all = valueMask([...this.#values, ...this.#inProse]);
    return { data: valueMask([...this.#values]), prose: (text) => maskUrlLogins(all(text)) };
  }
}

function isWord(value: unknown): boolean {
  return typeof value === 'string' && /^[\w.-]+$/.test(value);
}
