// The steps of both dialects, as the runner walks them.
import type { Path } from '../../document/shape.ts';
import type { Problem } from '../../errors.ts';
import type { Module } from '../modules/module.ts';
import type { Dialect } from '../template/jinja.ts';
import type { Variables } from './variables.ts';

/** The file that a step stands in. */
export interface Origin {
  dialect: Dialect;
  folder: string;
  /** The folder of the role that it belongs to. */
  role?: string;
  placeOf: (path: Path) => string;
}

/** The keys beside the module's. Their values may be templates. */
export interface Keywords {
  name?: string;
  when?: unknown[];
  changed_when?: unknown[];
  failed_when?: unknown[];
  until?: unknown[];
  tags?: string[];
  notify?: string[];
  listen?: string[];
  register?: string;
  vars?: Record<string, unknown>;
  loop_control?: Record<string, unknown>;
  [keyword: string]: unknown;
}

export interface Statement {
  origin: Origin;
  path: Path;
  data: Keywords;
  /** Why it cannot run. That matters only where a node reaches it. */
  problems?: Problem[];
}

export interface Argument {
  value: unknown;
  path: Path;
}

export interface Step extends Statement {
  module: Module;
  /** By the module's own name for each key. */
  args: Map<string, Argument>;
  /** Templates that give more of them, as `key=value` text or as a mapping. */
  moreArgs?: Argument[];
  /** Keys that the module does not take, whose templates may yet say `omit`. */
  strays?: (Argument & { problem: Problem })[];
  modulePath: Path;
  validate: Argument | undefined;
  /** The runner has added it, and no tag leaves it out. */
  isImplicit?: boolean;
}

/** Steps that share keywords: a `block`, an import, or a role. */
export interface Block extends Statement {
  steps: Item[];
  rescue?: Item[];
  always?: Item[];
  role?: RoleUse;
}

export type Item = Step | Block;

export interface Role {
  name: string;
  folder: string;
  defaults: Variables;
  vars: Variables;
  handlers: Item[];
  /** All that it depends on, those that run first first. */
  dependencies: Role[];
}

export interface RoleUse {
  role: Role;
  parameters: Variables;
  /** A host takes a role once a play for each of these. Undefined: as often as it is named. */
  identity: string | undefined;
  /** Its defaults and variables hold for the whole play. */
  isPublic: boolean;
}

export function isBlock(item: Item): item is Block {
  return 'steps' in item;
}

/** The items and all that they hold, each before its own. */
export function flatten(items: Item[]): Item[] {
  return items.flatMap((item) =>
    isBlock(item) ? [item, ...flatten([...item.steps, ...(item.rescue ?? []), ...(item.always ?? [])])] : item,
  );
}

export function stepsIn(items: Item[]): Step[] {
  return flatten(items).filter((item): item is Step => !isBlock(item));
}

/** `file:line:column` */
export function lineOf({ origin, path }: Statement): string {
  return origin.placeOf(path).split(': ')[0] ?? '';
}
