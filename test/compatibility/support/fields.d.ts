type Opaque = Uint8Array | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | RegExp | AbortSignal;
type Leaf = string | number | boolean;

/** The fields of a type as text, such as "Report.ok: boolean", down to as many levels as `Levels` has items. */
export type Fields<T, Path extends string, Levels> = unknown extends T
  ? Path
  : T extends Leaf
    ? LeafField<T, Path>
    : T extends undefined | null | void
      ? never
      : T extends Opaque
        ? Path
        : T extends (...args: never) => unknown
          ? `${Path}: function`
          : Levels extends [unknown, ...infer Deeper]
            ? T extends readonly (infer Item)[]
              ? Fields<Item, `${Path}[]`, Deeper>
              : Members<T, Path, Deeper>
            : Path;

type LeafField<T extends Leaf, Path extends string> = T extends boolean
  ? `${Path}: boolean`
  : T extends number
    ? `${Path}: number`
    : string extends T
      ? `${Path}: string`
      : `${Path} = ${T}`;

type Members<T, Path extends string, Levels> = string extends keyof T
  ? `${Path}: mapping`
  : { [Key in keyof T & string]-?: Fields<T[Key], `${Path}.${Key}`, Levels> }[keyof T & string];

/** The fields of what a function takes. */
export type ArgumentFields<F, Name extends string> = F extends (...args: infer Args) => unknown
  ? { [N in keyof Args & `${number}`]: Fields<Args[N], `${Name}(${N})`, [1]> }[keyof Args & `${number}`]
  : never;
