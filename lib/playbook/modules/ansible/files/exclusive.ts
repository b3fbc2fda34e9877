import type { ModuleContext } from '../../module.ts';

/** Each pair names keys that contradict each other. */
export function refuseTogether<V>(values: V, { refuse }: ModuleContext, ...pairs: [Key<V>, Key<V>][]): void {
  for (const [first, second] of pairs) {
    if (values[first] !== undefined && values[second] !== undefined)
      refuse(second, `"${first}" and "${second}" are mutually exclusive`, 'Keep one of the two.');
  }
}

type Key<V> = keyof V & string;
