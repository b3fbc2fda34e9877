export interface Arguments {
  /** `key` is a name, `*` or `**`, and is missing for an argument by position. */
  args: { key?: string; value: Expression }[];
}

export type FilterCall = Arguments & { name: string };

export type Expression =
  | { kind: 'literal'; value: string | bigint | number | boolean | null }
  | { kind: 'name'; name: string; line: number }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'mapping'; entries: [Expression, Expression][] }
  | { kind: 'attribute'; of: Expression; name: string; line: number }
  | { kind: 'item'; of: Expression; key: Expression; line: number }
  | { kind: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | ({ kind: 'call'; of: Expression } & Arguments)
  | ({ kind: 'filter' | 'test'; of: Expression } & FilterCall)
  | { kind: 'unary'; sign: string; of: Expression }
  | { kind: 'binary'; sign: string; left: Expression; right: Expression }
  | { kind: 'comparison'; first: Expression; rest: [string, Expression][] }
  | { kind: 'choice'; condition: Expression; yes: Expression; no?: Expression };

/** What is assigned to: a name, `namespace.name`, or several that a list is spread over. */
export type Target = { name: string; attribute?: string } | Target[];

export interface Macro {
  parameters: [string, Expression | undefined][];
  body: Statement[];
  /** It reads `varargs` or `kwargs`. */
  takesMore: boolean;
}

export interface Loop {
  target: Target;
  over: Expression;
  condition?: Expression;
  body: Statement[];
  otherwise: Statement[];
}

export type Action =
  | { kind: 'text'; text: string }
  | { kind: 'print' | 'do'; value: Expression }
  | { kind: 'if'; condition: Expression; body: Statement[]; otherwise: Statement[] }
  | ({ kind: 'for' } & Loop)
  | { kind: 'set'; target: Target; value: Expression }
  | { kind: 'capture'; target?: Target; filters: FilterCall[]; body: Statement[] }
  | { kind: 'with'; values: [Target, Expression][]; body: Statement[] }
  | ({ kind: 'macro'; name: string } & Macro)
  | ({ kind: 'call'; call: Expression & { kind: 'call' } } & Macro)
  | { kind: 'block'; name: string }
  | { kind: 'extends'; file: Expression }
  | { kind: 'include'; file: Expression; isOptional: boolean; seesNames: boolean }
  /** `as` names the whole file, or some of what it sets. */
  | { kind: 'import'; file: Expression; as: string | [name: string, alias: string][]; seesNames: boolean };

export type Statement = Action & { line: number };
