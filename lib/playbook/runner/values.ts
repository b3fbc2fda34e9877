// Renders a step's arguments, and checks them against its module's keys.
import { posix } from 'node:path';
import { isMapping } from '../../document/ansible-values.ts';
import { expectation } from '../../document/shape.ts';
import { InputError } from '../../errors.ts';
import { suggest } from '../../suggest.ts';
import { type Param, readParam } from '../modules/params.ts';
import { OMIT, paramCalled, readLoosely, splitArguments, withoutOmitted } from '../read/arguments.ts';
import type { Argument } from '../read/model.ts';
import { plain } from '../template/values/lazy.ts';
import { keywords } from './frame.ts';
import type { Iteration } from './iteration.ts';

export interface Rendered {
  values: Record<string, unknown>;
  /** The command of `validate`, and where it stands. */
  validate?: { command: unknown; place: () => string };
}

/** Gives the home folder of a user; without a name, that of the step's user, or of the login. */
export type Homes = (user?: string) => { login: string; own: string };

export function renderValues(iteration: Iteration, homes: Homes): Rendered {
  const { step, scope } = iteration;
  const { module, args, origin, modulePath } = step;
  const placeOf = (key: string): string => origin.placeOf(args.get(key)?.path ?? modulePath);
  const refusal = (key: string, message: string, remedy?: string): InputError =>
    new InputError({ place: placeOf(key), message, remedy });
  const render = ({ value, path }: Argument): unknown => plain(scope.render(value, () => origin.placeOf(path)));

  const given = new Map<string, unknown>();
  for (const [typed, value] of laterArguments(iteration, render)) {
    const key = typed === 'validate' ? typed : (paramCalled(module, typed) ?? (module.isOpen ? typed : undefined));
    if (key === undefined && value !== OMIT)
      throw refusal('', `${module.name} does not take "${typed}" here`, suggest(typed, Object.keys(module.params)));
    if (key !== undefined) given.set(key, value);
  }
  for (const stray of step.strays ?? []) if (render(stray) !== OMIT) throw new InputError(stray.problem);

  const isLoose = origin.dialect === 'ansible';
  const values: Record<string, unknown> = {};
  for (const key of new Set([...args.keys(), ...given.keys()])) {
    const [argument, param] = [args.get(key), module.params[key] as Param | undefined];
    const own = argument && (param?.isCondition ? argument.value : render(argument));
    const value = withoutOmitted(argument && own !== OMIT ? own : given.get(key));
    if (value === undefined || key === 'validate' || (value === null && isLoose && param)) continue;
    if (!param) {
      values[String(scope.render(key, () => placeOf(key)))] = value;
      continue;
    }
    const read = (isLoose ? readLoosely : readParam)(param, value, iteration.isSensitive);
    if (!('value' in read)) throw refusal(key, read.message, read.remedy);
    values[key] = mapPaths(read.value, param, homes);
  }
  for (const [key, param] of Object.entries<Param>(module.params))
    if (param.isRequired && values[key] === undefined)
      throw refusal(key, `"${key}" is missing; expected ${expectation(param)}`);

  const command = (step.validate ? render(step.validate) : given.get('validate')) ?? OMIT;
  const place = (): string => origin.placeOf(step.validate?.path ?? modulePath);
  return { values, validate: command === OMIT || (isLoose && command === '') ? undefined : { command, place } };
}

/** Those of `module_defaults`, and then those that a template gives all at once. */
function laterArguments(iteration: Iteration, render: (argument: Argument) => unknown): [string, unknown][] {
  const { module, moreArgs = [], origin } = iteration.step;
  const names = [module.name, ...(module.aliases ?? [])];
  const defaults = keywords(iteration.frame, 'module_defaults')
    .flatMap((variable) => [iteration.render(variable)].flat())
    .flatMap((all) => Object.entries(all ?? {}))
    .findLast(([name]) => names.includes(name.replace(/^\w+\.\w+\./, '')));
  const more = moreArgs.map((argument) => {
    const value = render(argument) ?? {};
    if (typeof value === 'string') return splitArguments(module, value);
    if (isMapping(value)) return value;
    throw new InputError({ place: origin.placeOf(argument.path), message: 'expected a mapping of arguments' });
  });
  return [defaults?.[1] ?? {}, ...more].flatMap((all) => Object.entries(all as object));
}

function mapPaths(value: unknown, param: Param, homes: Homes): unknown {
  if (Array.isArray(value)) return value.map((item) => mapPaths(item, param.items ?? {}, homes));
  if (!param.isPath || typeof value !== 'string' || value.startsWith('/')) return value;
  const [start, user] = /^(?:~([\w.-]*)|\$HOME|\$\{HOME\})(?=\/|$)/.exec(value) ?? [];
  return start ? homes(user || undefined).own + value.slice(start.length) : posix.join(homes().login, value);
}
