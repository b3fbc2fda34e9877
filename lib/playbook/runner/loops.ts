// `loop`, `with_*` and `loop_control`.
import { remember } from '../../collections.ts';
import { isMapping } from '../../document/ansible-values.ts';
import { InputError } from '../../errors.ts';
import { lookUp } from '../lookups/index.ts';
import type { Step } from '../read/model.ts';
import { fixed, type Variables } from '../read/variables.ts';
import { TemplateError } from '../template/jinja.ts';
import { LazyRecord, plain } from '../template/values/lazy.ts';
import { Iteration } from './iteration.ts';
import type { Frame } from './model.ts';
import { lookupContext } from './scopes.ts';

// Any text would do that no secret is.
const OTHER_SECRET = '~7Qx~Zj~no~secret~is~this~';
const withOtherSecrets = new WeakMap<Frame, unknown[]>();

export function loopKeyOf({ data }: Step): string | undefined {
  return Object.keys(data).find((key) => key.startsWith('with_')) ?? ('loop' in data ? 'loop' : undefined);
}

export function loopControl(iteration: Iteration, key: string): unknown {
  const value = iteration.step.data.loop_control?.[key];
  return iteration.render({ value, place: () => iteration.placeOf('loop_control') });
}

/** The variables of each iteration. Undefined for a step without a loop. */
export function loopVariables(iteration: Iteration): Variables[] | undefined {
  const key = loopKeyOf(iteration.step);
  if (key === undefined) return undefined;
  const items = itemsOf(key, iteration);
  const [name = 'item', indexName, isExtended] = ['loop_var', 'index_var', 'extended'].map((one) =>
    loopControl(iteration, one),
  ) as [string?, string?, boolean?];
  const isOwn = iteration.step.origin.dialect === 'provision';
  return items.map((item, index) => {
    const own: Variables = new Map([[name, fixed(item, iteration.scope.hasReadSecret)]]);
    if (!isOwn) own.set('ansible_loop_var', fixed(name));
    if (indexName) own.set(indexName, fixed(index)).set('ansible_index_var', fixed(indexName));
    if (isExtended) own.set('ansible_loop', fixed(positionIn(items, index)));
    return own;
  });
}

/** What `build` makes of all the step's iterations if each secret has another value. */
export function iterationsWithOtherSecrets<T>(iteration: Iteration, build: (other: Iteration) => T[]): T[] {
  // A template may insist on the form of a secret.
  const unlessRefused = <R>(work: () => R[]): R[] => {
    try {
      return work();
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  };
  const whole = new Iteration(iteration.step, iteration, new Map(), () => OTHER_SECRET);
  return remember(withOtherSecrets, iteration.frame, () =>
    unlessRefused(() => loopVariables(whole) ?? [new Map()]).flatMap((own) =>
      unlessRefused(() => build(whole.with(own))),
    ),
  ) as T[];
}

function itemsOf(key: string, iteration: Iteration): unknown[] {
  const { step, scope } = iteration;
  const place = (): string => iteration.placeOf(key);
  const isOwn = step.origin.dialect === 'provision';
  const rendered =
    key === 'with_first_found' ? definedParts(step.data[key], iteration) : scope.render(step.data[key], place);
  if (Array.isArray(rendered) && (key === 'loop' || key === 'with_items'))
    return key === 'loop' ? rendered : rendered.flat();
  if (key === 'loop' || (isOwn && key === 'with_items')) {
    const remedy = 'Write [a, b], or "{{ name }}" for a variable. `| dict2items` makes a list of a mapping.';
    throw new InputError({ place: place(), message: 'expected a list', remedy });
  }
  const terms = [rendered instanceof LazyRecord ? plain(rendered) : rendered].flat();
  const context = lookupContext(iteration, scope, step.origin.dialect, iteration);
  return scope.at(place, () => lookUp(key.slice('with_'.length), terms, {}, context));
}

/** `first_found` passes over the names that need a variable which is not defined. */
function definedParts(value: unknown, iteration: Iteration): unknown {
  if (Array.isArray(value))
    return value.map((item) => definedParts(item, iteration)).filter((item) => item !== undefined);
  if (isMapping(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, definedParts(item, iteration) ?? []]));
  try {
    return iteration.scope.render(value, () => iteration.placeOf('with_first_found'));
  } catch (error) {
    const { cause } = error as Error;
    if (cause instanceof TemplateError && cause.missing) return undefined;
    throw error;
  }
}

function positionIn(allitems: unknown[], index: number): object {
  const { length } = allitems;
  return {
    allitems,
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === length - 1,
    length,
    revindex: length - index,
    revindex0: length - index - 1,
    ...(index < length - 1 && { nextitem: allitems[index + 1] }),
    ...(index > 0 && { previtem: allitems[index - 1] }),
  };
}
