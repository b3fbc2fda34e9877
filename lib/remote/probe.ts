import { randomBytes } from 'node:crypto';
import { unique } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { batchScript, splitBatch } from './file-batch.ts';
import { FrameReader } from './frames.ts';
import type { Shell } from './shell.ts';

/** A read-only question to a node. Any number of probes travel in one exchange. */
export interface Probe<T> {
  /** A script runs in a subshell of its own and must exit 0. All `file`s of an exchange are read together. */
  scripts: (string | { file: string })[];
  parse(outputs: Buffer[]): T;
}

export function probe<T>(script: string, parse: (output: string) => T): Probe<T> {
  return { scripts: [script], parse: ([output]) => parse(String(output)) };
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

export async function ask<T>(shell: Shell, question: Probe<T>, timeoutSeconds?: number): Promise<T> {
  const paths = unique(question.scripts.flatMap((script) => (typeof script === 'string' ? [] : script.file)));
  const scripts = unique(question.scripts.filter((script) => typeof script === 'string'));
  for (let attempt = 1; attempt <= READ_ATTEMPTS; attempt++) {
    const outputs = await runAll(
      shell,
      [...scripts, ...(paths.length > 0 ? [batchScript(paths)] : [])],
      timeoutSeconds,
    );
    const files = paths.length > 0 ? splitBatch(paths, outputs.at(-1) ?? EMPTY) : new Map<string, Buffer>();
    if (!files) continue;
    const byScript = new Map(scripts.map((script, index) => [script, outputs[index]]));
    return question.parse(
      question.scripts.map(
        (script) => (typeof script === 'string' ? byScript.get(script) : files.get(script.file)) ?? EMPTY,
      ),
    );
  }
  throw new NodeError('its files keep changing while they are read', {
    remedy: 'Stop what writes them, and run the command again.',
  });
}

async function runAll(shell: Shell, scripts: string[], timeoutSeconds: number | undefined): Promise<Buffer[]> {
  if (scripts.length === 0) return [];
  const marker = randomBytes(12).toString('hex');
  // The last one needs no subshell besides the request's own.
  const framed = scripts.slice(0, -1).map((script) => `(\n${script}\n)\nprintf '\\n${marker} %s\\n' "$?"`);
  const reply = await shell.run([...framed, scripts.at(-1)].join('\n'), { timeoutSeconds });
  const frames = new FrameReader(marker).push(
    Buffer.concat([reply.stdout, Buffer.from(`\n${marker} ${reply.status}\n`)]),
  );
  if (frames.length !== scripts.length || frames.some(({ status }) => status !== 0)) {
    throw new NodeError('reading the node failed', {
      output: reply.stderr,
      remedy: 'A node needs a POSIX shell, coreutils, util-linux and a running systemd.',
    });
  }
  return frames.map(({ body }) => body);
}

const READ_ATTEMPTS = 3;
const EMPTY = Buffer.alloc(0);
