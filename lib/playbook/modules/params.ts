import { posix } from 'node:path';

/** One key of a step. It is parsed after its templates are rendered, so that any value can come from a variable. */
export interface Param<T> {
  /** Completes "expected ...". */
  expected: string;
  /** Undefined when the value is not what is expected. */
  parse(value: unknown): T | undefined;
  isRequired?: boolean;
  /** Ansible's other words for the key. */
  aliases?: string[];
  /** It holds expressions, which are not rendered as text. */
  isCondition?: boolean;
}

export type Params = Record<string, Param<unknown>>;
export type Values<P extends Params> = {
  [K in keyof P]: P[K] extends Param<infer T> ? (P[K] extends { isRequired: true } ? T : T | undefined) : never;
};

export function required<T>(param: Param<T>, ...aliases: string[]): Param<T> & { isRequired: true } {
  return { ...param, aliases, isRequired: true };
}

export function alias<T>(param: Param<T>, ...aliases: string[]): Param<T> {
  return { ...param, aliases };
}

export function scalar<T>(expected: string, parse: (text: string) => T | undefined): Param<T> {
  return {
    expected,
    parse: (value) => (['string', 'number', 'boolean'].includes(typeof value) ? parse(String(value)) : undefined),
  };
}

export function matching(pattern: RegExp, expected: string): Param<string> {
  return scalar(expected, (typed) => (pattern.test(typed.trim()) ? typed.trim() : undefined));
}

export function choice<const C extends string>(choices: C[], aliases: Record<string, NoInfer<C>> = {}): Param<C> {
  const words = new Map([...choices.map((word) => [word, word] as const), ...Object.entries(aliases)]);
  return scalar(`one of ${choices.join(', ')}`, (typed) => words.get(typed.trim().toLowerCase()));
}

export function integer(minimum: number, maximum: number): Param<number> {
  return scalar(`a whole number from ${minimum} to ${maximum}`, (typed) =>
    /^\s*\d+\s*$/.test(typed) && Number(typed) >= minimum && Number(typed) <= maximum ? Number(typed) : undefined,
  );
}

/** A single value is a list of one. With `separator`, text may hold several. */
export function listOf<T>(item: Param<T>, separator?: string): Param<T[]> {
  return {
    expected: `${item.expected}, or a list of them`,
    parse(value) {
      const typed = typeof value === 'string' && separator ? value.split(separator).filter(Boolean) : [value].flat(2);
      const items = typed.map((one) => item.parse(one));
      return items.includes(undefined) ? undefined : (items as T[]);
    },
  };
}

export const anyText = scalar('text', (typed) => typed);
export const script = scalar('a command', (typed) => (typed.trim() && !typed.includes('\0') ? typed : undefined));
export const oneLine = scalar('one line of text', (typed) =>
  /[\0\r\n]/.test(typed.replace(/\n$/, '')) ? undefined : typed.replace(/\n$/, ''),
);
export const flag = scalar('true or false', (typed) =>
  /^(true|yes|on|false|no|off)$/i.test(typed) ? /^(true|yes|on)$/i.test(typed) : undefined,
);
export const seconds = integer(1, 86_400);
export const presence = choice(['present', 'absent'], { installed: 'present', removed: 'absent' });
export const account = matching(/^\w[\w.@-]*\$?$/, 'the name or number of a user or group');
export const mode = scalar('a mode in octal, such as 0644', (typed) =>
  /^(0o?)?[0-7]{3,4}$/.test(typed.trim()) ? Number.parseInt(typed.replace('o', ''), 8) : undefined,
);
export const path = scalar('an absolute path', (typed) =>
  typed.startsWith('/') && !/\p{Cc}/u.test(typed) ? posix.normalize(typed).replace(/(?<=.)\/$/, '') : undefined,
);
export const pattern = scalar('a regular expression', (typed) => {
  try {
    RegExp(typed);
    return typed;
  } catch {
    return undefined;
  }
});
