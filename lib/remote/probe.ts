import { randomBytes } from 'node:crypto';
import { NodeError } from '../errors.ts';
import { FrameReader } from './frames.ts';
import type { Shell } from './shell.ts';

/** A read-only question to a node. Any number of probes travel in one exchange. */
export interface Probe<T> {
  /** Each runs in a subshell of its own and must exit 0. */
  scripts: string[];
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
  if (question.scripts.length === 0) return question.parse([]);
  const marker = randomBytes(12).toString('hex');
  const reply = await shell.run(
    question.scripts.map((script) => `(\n${script}\n)\nprintf '\\n${marker} %s\\n' "$?"`).join('\n'),
    { timeoutSeconds },
  );
  const frames = new FrameReader(marker).push(reply.stdout);
  if (frames.length !== question.scripts.length || frames.some(({ status }) => status !== 0)) {
    throw new NodeError('reading the node failed', {
      output: reply.stderr,
      remedy: 'A node needs a POSIX shell, coreutils, util-linux and a running systemd.',
    });
  }
  return question.parse(frames.map(({ body }) => body));
}
