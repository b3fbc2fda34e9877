import { remember } from '../../collections.ts';
import { flag } from '../../document/fields.ts';
import { InputError } from '../../errors.ts';
import type { Secret } from '../../inventory/secrets.ts';
import type { Control } from '../modules/module.ts';
import type { Param } from '../modules/params.ts';
import { OMIT, readLoosely } from '../read/arguments.ts';
import type { Step } from '../read/model.ts';
import type { Variable, Variables } from '../read/variables.ts';
import type { Dialect } from '../template/jinja.ts';
import type { Scope } from '../template/scope.ts';
import { plain } from '../template/values/lazy.ts';
import { keyword } from './frame.ts';
import type { Frame, Host, Outcome, PlayState } from './model.ts';
import { type Place, scopeOf } from './scopes.ts';
import type { Walk } from './state.ts';
import { knowing, Unknown, type Walking } from './waiting.ts';

const FLAG = flag();
// A variable such as `ansible_become_user` comes before these keywords.
const OUTRANKED = ['become', 'become_user'];
const SUBFOLDERS: Record<string, string> = { include_vars: 'vars', template: 'templates', include_tasks: 'tasks' };

/** An iteration that is done with, and what it asks of the walk. */
export interface Taken {
  iteration: Iteration;
  outcome: Outcome;
  control?: Control;
}

/** One step, or one iteration of its loop, on one host. */
export class Iteration implements Place {
  readonly step: Step;
  readonly host: Host;
  readonly frame: Frame;
  readonly play: PlayState;
  readonly walk: Walk;
  /** The loop's variables. */
  readonly own: Variables;
  readonly secretsRead: string[] = [];
  /** Whether it runs at all is not known. */
  doubt: Unknown | undefined;
  readonly #valueOf: (secret: Secret) => string;
  readonly #scopes = new Map<Dialect, Scope>();

  /** The frame is the step's own. */
  constructor(step: Step, place: Place, own: Variables = new Map(), valueOf?: (secret: Secret) => string) {
    this.step = step;
    ({ host: this.host, frame: this.frame, play: this.play, walk: this.walk } = place);
    this.own = own;
    this.doubt = place.frame.doubt ?? place.host.mayHaveLeft;
    this.#valueOf = valueOf ?? ((secret) => place.walk.access.secret(secret));
  }

  get scope(): Scope {
    return this.scopeIn(this.step.origin.dialect);
  }

  get subfolder(): string {
    return SUBFOLDERS[this.step.module.name] ?? 'files';
  }

  scopeIn(dialect: Dialect): Scope {
    const readSecret = (secret: Secret): string => {
      this.secretsRead.push(this.#valueOf(secret));
      return this.secretsRead.at(-1) as string;
    };
    const options = { own: this.own, readSecret, subfolder: this.subfolder };
    return remember(this.#scopes, dialect, () => scopeOf(this, dialect, options));
  }

  /** The same with further variables. */
  with(more: Variables): Iteration {
    const next = new Iteration(this.step, this, new Map([...this.own, ...more]), this.#valueOf);
    next.secretsRead.push(...this.secretsRead);
    next.doubt = this.doubt;
    return next;
  }

  *knowing<T>(work: () => T): Walking<T | Unknown> {
    const value = yield* knowing(this.walk.isApplying, work);
    if (value instanceof Unknown) this.walk.isComplete = false;
    return value;
  }

  placeOf(key: string): string {
    return this.step.origin.placeOf([...this.step.path, key]);
  }

  render({ value, place }: Variable): unknown {
    const rendered = plain(this.scope.render(value, place));
    return rendered === OMIT || rendered === null ? undefined : rendered;
  }

  /** A keyword of the step, or of the nearest block around it that has it. */
  keyword<T = unknown>(key: string, param?: object): T | undefined {
    const isConnection = OUTRANKED.includes(key) && this.step.origin.dialect === 'ansible';
    const set = isConnection ? this.scope.definitionOf(`ansible_${key}`) : undefined;
    const variable = set ?? keyword(this.frame, key);
    const value = variable && this.render(set ? { ...set, value: `{{ ansible_${key} }}` } : variable);
    if (value === undefined || !param) return value as T | undefined;
    const read = readLoosely(param as Param, value, false);
    if ('value' in read) return read.value as T;
    throw new InputError({ place: variable?.place(), message: read.message, remedy: read.remedy });
  }

  flag(key: string): boolean | undefined {
    return this.keyword<boolean>(key, FLAG);
  }

  /** One condition that is known to fail decides, whatever is unknown of the others. */
  *meetsConditions(): Walking<boolean | Unknown> {
    let unknown: Unknown | undefined;
    for (const { origin, path, data } of this.frame.conditions) {
      for (const condition of data.when ?? []) {
        try {
          const place = (): string => origin.placeOf([...path, 'when']);
          const holds = yield* this.knowing(() => this.scopeIn(origin.dialect).holds(condition, place));
          if (holds === false) return false;
          if (holds instanceof Unknown) unknown ??= holds;
        } catch (error) {
          // The condition before it may be what keeps it from failing.
          if (unknown && error instanceof InputError) return unknown;
          throw error;
        }
      }
    }
    return unknown ?? true;
  }

  /** For `changed_when`, `failed_when` and `until`. */
  holds(key: 'changed_when' | 'failed_when' | 'until'): boolean | undefined {
    return this.step.data[key]?.every((condition) => this.scope.holds(condition, () => this.placeOf(key)));
  }

  get isSensitive(): boolean {
    return (this.flag('sensitive') ?? this.flag('no_log') ?? false) || this.scope.hasReadSecret;
  }

  /** What the operator calls it. */
  get label(): string {
    const { data, module } = this.step;
    const role = this.frame.roles.at(-1)?.name;
    return `${role ? `${role} : ` : ''}${this.#name() ?? data.name ?? module.name}`;
  }

  // A name is only for people, so nothing waits or fails for it, and it shows no secret.
  #name(): string | undefined {
    const { name } = this.step.data;
    if (!name?.includes('{')) return name;
    const { scope } = this.with(new Map());
    try {
      const rendered = scope.render(name, () => this.placeOf('name'));
      return typeof rendered === 'string' && !scope.hasReadSecret && !this.isSensitive ? rendered : name;
    } catch {
      return name;
    }
  }
}
