import { Listr, PRESET_TIMER } from 'listr2';
import { formatText } from '../output.ts';
import { listNames } from '../views/words.ts';
import type { Progress } from './plain.ts';

// listr2 redraws on every change, which would stall SSH traffic with many nodes.
const REDRAW_MS = 100;

interface Row {
  title: string;
  nodes: string[];
  waiting: Set<string>;
  failed: string[];
  details: Set<string>;
  finish(ok: boolean): void;
}

/** One listr2 row for each activity, however many nodes take part. */
export function terminalProgress(): Progress {
  let drawn = Promise.resolve();
  let row: Row | undefined;
  return {
    emit(event) {
      if (event.type === 'activity-started') {
        const { title, nodes } = event;
        const started: Row = { title, nodes, waiting: new Set(nodes), failed: [], details: new Set(), finish() {} };
        const outcome = new Promise<boolean>((resolve) => (started.finish = resolve));
        row = started;
        drawn = drawn.then(() => draw(started, outcome));
      } else if (event.type === 'node-finished') {
        row?.waiting.delete(event.node);
        if (!event.ok) row?.failed.push(event.node);
        else if (event.detail) row?.details.add(event.detail);
      } else {
        row?.finish(event.ok);
      }
    },
    flush: () => drawn,
  };
}

async function draw(row: Row, outcome: Promise<boolean>): Promise<void> {
  const follow = async (_context: unknown, task: { title: string }): Promise<void> => {
    const timer = setInterval(() => {
      if (task.title !== describe(row)) task.title = describe(row);
    }, REDRAW_MS);
    const ok = await outcome;
    clearInterval(timer);
    // Nodes without an outcome wait for the answer to a question, and get a row of their own afterwards.
    const nodes = row.nodes.filter((node) => !row.waiting.has(node));
    const allWait = nodes.length === 0 && row.nodes.length > 0;
    task.title = allWait ? `${row.title}: a question first` : describe({ ...row, nodes, waiting: new Set() });
    if (!ok) throw new Error(task.title);
  };
  await new Listr([{ title: describe(row), task: follow }], {
    exitOnError: false,
    // Its own handler would exit in the middle of a rollout.
    registerSignalListeners: false,
    rendererOptions: { timer: PRESET_TIMER, formatOutput: 'truncate' },
  }).run();
}

function describe({ title, nodes, waiting, failed, details }: Row): string {
  if (nodes.length === 0) return title;
  const state =
    waiting.size > 0
      ? `${nodes.length - waiting.size}/${nodes.length}, waiting for ${listNames([...waiting], 3)}`
      : failed.length > 0
        ? `failed on ${listNames(failed, 3)}`
        : `${listNames(nodes, 3)}${details.size === 1 ? ` (${[...details].join('')})` : ''}`;
  return formatText(`${title}: ${state}`);
}
