import { randomBytes } from 'node:crypto';
import { groupBy, unique } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { batchScript, splitBatch } from './file-batch.ts';
import { FrameReader } from './frames.ts';
import { shellScript } from './quote.ts';
import { DEFAULT_TIMEOUT_SECONDS, type Shell, TIMED_OUT } from './shell.ts';

/** A read-only question to a node. Any number of probes travel in one exchange. */
export interface Probe<T> {
  /** A script runs in a subshell of its own and must exit 0. All `file`s of an exchange are read together. */
  scripts: (string | { file: string } | JointScript)[];
  parse(outputs: Buffer[]): T;
}

/** A shell file of this package that runs once in an exchange, with the `args` of all. It prints a paragraph for each. */
interface JointScript {
  joint: string;
  args: string[];
}

export function jointProbe<T>(joint: string, args: string[], parse: (paragraph: string) => T): Probe<T> {
  return { scripts: [{ joint, args }], parse: ([output]) => parse(String(output)) };
}

export function probe<T>(script: string, parse: (output: string) => T): Probe<T> {
  return { scripts: [script], parse: ([output]) => parse(String(output)) };
}

/** A value that is known without asking the node. */
export function known<T>(value: T): Probe<T> {
  return { scripts: [], parse: () => value };
}

export function mapProbe<T, U>(source: Probe<T>, convert: (value: T) => U): Probe<U> {
  return { scripts: source.scripts, parse: (outputs) => convert(source.parse(outputs)) };
}

export function allProbes<const T extends readonly Probe<unknown>[]>(
  probes: T,
): Probe<{ -readonly [K in keyof T]: ReturnType<T[K]['parse']> }> {
  return {
    scripts: probes.flatMap(({ scripts }) => scripts),
    parse(outputs) {
      const remaining = [...outputs];
      return probes.map((part) => part.parse(remaining.splice(0, part.scripts.length))) as never;
    },
  };
}

/** Asks only for what `answers` lacks, and adds that. They hold for as long as nothing changes the node. */
export function remembering<T>(question: Probe<T>, answers: Map<string, Buffer> | undefined): Probe<T> {
  if (!answers) return question;
  const keyOf = (part: Probe<T>['scripts'][number]): string => (typeof part === 'string' ? part : JSON.stringify(part));
  const missing = question.scripts.filter((part) => !answers.has(keyOf(part)));
  return {
    scripts: missing,
    parse(outputs) {
      for (const [index, part] of missing.entries()) answers.set(keyOf(part), outputs[index] ?? EMPTY);
      return question.parse(question.scripts.map((part) => answers.get(keyOf(part)) ?? EMPTY));
    },
  };
}

export async function ask<T>(shell: Shell, question: Probe<T>, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS): Promise<T> {
  const parts = question.scripts.filter((part) => typeof part !== 'string');
  const paths = unique(parts.flatMap((part) => ('file' in part ? part.file : [])));
  const joints = groupBy(
    parts.filter((part) => 'joint' in part),
    ({ joint }) => joint,
  );
  const scripts = unique(question.scripts.filter((script) => typeof script === 'string'));
  const all = [
    ...scripts,
    ...[...joints].map(([joint, same]) => shellScript(joint, ...same.flatMap(({ args }) => args))),
    ...(paths.length > 0 ? [batchScript(paths)] : []),
  ];
  for (let attempt = 1; attempt <= READ_ATTEMPTS; attempt++) {
    const outputs = await runAll(shell, all, timeoutSeconds);
    const files = paths.length > 0 ? splitBatch(paths, outputs.at(-1) ?? EMPTY) : new Map<string, Buffer>();
    if (!files) continue;
    const answers = new Map<string | JointScript, Buffer | undefined>([
      ...scripts.map((script, index) => [script, outputs[index]] as const),
      ...[...joints.values()].flatMap((same, index) => paragraphsFor(same, outputs[scripts.length + index])),
    ]);
    return question.parse(
      question.scripts.map(
        (part) => (typeof part === 'object' && 'file' in part ? files.get(part.file) : answers.get(part)) ?? EMPTY,
      ),
    );
  }
  throw new NodeError('its files keep changing while they are read', {
    remedy: 'Stop what writes them, and run the command again.',
  });
}

function paragraphsFor(askers: JointScript[], output: Buffer | undefined): [JointScript, Buffer][] {
  const paragraphs = String(output).trimEnd().split('\n\n');
  if (paragraphs.length !== askers.length) throw unreadable(String(output));
  return askers.map((asker, index) => [asker, Buffer.from(paragraphs[index] ?? '')]);
}

async function runAll(shell: Shell, scripts: string[], timeoutSeconds: number): Promise<Buffer[]> {
  if (scripts.length === 0) return [];
  const marker = randomBytes(12).toString('hex');
  // The last one needs no subshell besides the request's own.
  const framed = scripts.slice(0, -1).map((script) => `(\n${script}\n)\nprintf '\\n${marker} %s\\n' "$?"`);
  const reply = await shell.run([...framed, scripts.at(-1)].join('\n'), { timeoutSeconds });
  const frames = new FrameReader(marker).push(
    Buffer.concat([reply.stdout, Buffer.from(`\n${marker} ${reply.status}\n`)]),
  );
  if (reply.status === TIMED_OUT) {
    throw new NodeError(`reading the node did not end within ${timeoutSeconds} s`, {
      output: summaryOf(scripts[frames.length - 1] ?? ''),
      remedy: 'It hung in the script above. Look for a dead network mount, or a condition that waits for something.',
    });
  }
  if (frames.length !== scripts.length || frames.some(({ status }) => status !== 0)) throw unreadable(reply.stderr);
  return frames.map(({ body }) => body);
}

// The arguments of a shell file say more than its first lines.
function summaryOf(script: string): string {
  return (/^set -- .*/m.exec(script)?.[0] ?? script.split('\n', 3).join('\n')).slice(0, 500);
}

function unreadable(output: string): NodeError {
  return new NodeError('reading the node failed', {
    output,
    remedy: 'Fix the error in the output. A node needs a POSIX shell, coreutils, util-linux and a running systemd.',
  });
}

const READ_ATTEMPTS = 3;
const EMPTY = Buffer.alloc(0);
