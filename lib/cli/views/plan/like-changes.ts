// Finds the changes that several nodes share, and decides which diffs are left out.
import { groupBy, remember, unique } from '../../../collections.ts';
import type { ReportedChange } from '../../../engine/report.ts';
import { type Diff, hunksOf, linesOf, MAX_EDITS, replacementOf } from '../diff.ts';
import type { NodeChange } from './phases.ts';
import { FOLD_FROM, type PlanView, withoutOwnName } from './view.ts';

/** The most lines of new or removed content that are shown: of a file, or of all that a built-in task has for a node. */
const MOST_NEW_LINES = 30;
/** The most ways in which one resource is shown to change. */
const MOST_VARIANTS = 5;

const WITHOUT_DETAILS = { summary: undefined, hunks: undefined, size: undefined, omitted: undefined };

export interface LikeChange extends Omit<ReportedChange, 'diff' | 'phase'> {
  nodes: string[];
  /** The lines of its diff. */
  hunks?: string[];
  /** What stands for the diffs that are left out. */
  omitted?: string;
}

type Shown = Pick<LikeChange, 'hunks' | 'omitted'>;

interface Entry extends Omit<LikeChange, 'nodes'> {
  node: string;
  /** The lines of content that is left out; negative where that goes. */
  size?: number;
  /** How often the node has had this change before. */
  repeat: number;
}

export function likeChanges(changes: NodeChange[], view: PlanView): LikeChange[] {
  const entries = entriesOf(changes, view);
  const exact = [...groupBy(entries, (entry) => keyOf(entry, view)).values()];
  if (view.isFull) return exact.map(joined);
  const alone = exact.filter(({ length }) => length === 1).map(([entry]) => [entry, anonymous(entry, view)] as const);
  const named = [...groupBy(alone, ([, entry]) => keyOf(entry, view)).values()];
  const likeOf = new Map(
    named
      .filter(({ length }) => length >= FOLD_FROM)
      .flatMap((like) => {
        const group = like.map(([, entry]) => entry);
        return like.map(([original]) => [original, group] as const);
      }),
  );
  return withFewVariants(unique(exact.map((same) => likeOf.get(same[0]) ?? same)), view).map(joined);
}

function entriesOf(changes: NodeChange[], { isFull, builtIn = [] }: PlanView): Entry[] {
  const memory = new Map<string, Map<string, { size?: number; shown?: Shown }>>();
  const measure = (diff: Diff): { size?: number; shown?: Shown } =>
    remember(
      remember(memory, diff.before, () => new Map()),
      diff.after,
      () => ({ size: sizeOf(diff) }),
    );
  return [...groupBy(changes, ({ node, task }) => `${node} ${task}`).values()].flatMap((own) => {
    const sizes = unique(own.flatMap(({ diff }) => (diff ? measure(diff) : []))).map(({ size = 0 }) => Math.abs(size));
    const isBulky = builtIn.includes(own[0].task) && sizes.reduce((sum, size) => sum + size, 0) > MOST_NEW_LINES;
    const repeats = new Map<string, number>();
    return own.map(({ diff, ...change }): Entry => {
      const name = `${change.action} ${change.resource}`;
      const repeat = repeats.get(name) ?? 0;
      repeats.set(name, repeat + 1);
      if (!diff) return { ...change, repeat };
      const measured = measure(diff);
      const { size } = measured;
      if (size && !isFull && (isBulky || Math.abs(size) > MOST_NEW_LINES)) return { ...change, repeat, size };
      return { ...change, repeat, ...(measured.shown ??= show(diff, isFull)) };
    });
  });
}

function show(diff: Diff, isFull = false): Shown {
  const hunks = hunksOf(diff) ?? (isFull ? replacementOf(diff) : undefined);
  return hunks ? { hunks } : { omitted: `more than ${MAX_EDITS} lines differ` };
}

/** Only of content that comes or goes as a whole. */
function sizeOf({ before, after }: Diff): number | undefined {
  return before === '' ? linesOf(after).length : after === '' ? -linesOf(before).length : undefined;
}

// The same edit is at other lines in files that differ elsewhere.
function keyOf(entry: Entry, { isFull }: PlanView): string {
  const { task, action, resource, summary, irreversible, isEffect, omitted, repeat, hunks, size = 0 } = entry;
  const lines = isFull ? hunks : hunks?.filter((line) => !line.startsWith('@@'));
  return JSON.stringify([
    task,
    action,
    resource,
    summary,
    irreversible,
    isEffect,
    omitted,
    repeat,
    Math.sign(size),
    lines,
  ]);
}

function anonymous(entry: Entry, view: PlanView): Entry {
  const general = (text: string): string => withoutOwnName(view, entry.node, text);
  const { resource, summary, hunks } = entry;
  return { ...entry, resource: general(resource), summary: summary && general(summary), hunks: hunks?.map(general) };
}

/** The most common ways stay, and one entry stands for the others. */
function withFewVariants(groups: Entry[][], view: PlanView): Entry[][] {
  const subjectOf = (group: Entry[]): string => keyOf({ ...(group[0] as Entry), ...WITHOUT_DETAILS }, view);
  const replaced = new Map<Entry[], Entry[]>();
  for (const variants of groupBy(groups, subjectOf).values()) {
    if (variants.length <= MOST_VARIANTS) continue;
    const rare = variants.toSorted((a, b) => b.length - a.length).slice(MOST_VARIANTS - 1);
    const rest = { ...WITHOUT_DETAILS, omitted: `in ${rare.length} other ways` };
    const others = rare.flat().map((entry) => ({ ...entry, ...rest }));
    for (const group of rare) replaced.set(group, others);
  }
  return unique(groups.map((group) => replaced.get(group) ?? group));
}

function joined(like: Entry[]): LikeChange {
  const { node: _, repeat: __, size, ...change } = like[0] as Entry;
  const nodes = like.map(({ node }) => node);
  if (!size) return { ...change, nodes };
  const sizes = unique(like.map((entry) => Math.abs(entry.size ?? 0))).toSorted((a, b) => a - b);
  const amount = sizes.length > 1 ? `${sizes[0]} to ${sizes.at(-1)}` : String(sizes[0]);
  return { ...change, nodes, omitted: `${size > 0 ? '+' : '-'}${amount} ${amount === '1' ? 'line' : 'lines'}` };
}
