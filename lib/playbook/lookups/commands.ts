// The lookups whose result a plan cannot know.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { causeOf } from '../../errors.ts';
import { fail } from '../template/error.ts';
import { LIMITS } from '../template/rendering.ts';
import { linesOf } from '../template/values/text-methods.ts';
import type { LookupContext, LookupPlugin } from './lookup.ts';
import { textIn } from './terms.ts';

export const COMMAND_LOOKUPS: Record<string, LookupPlugin> = {
  pipe: (terms, _, context) => terms.map((term) => outputOf(textIn(term), context).trimEnd()),
  lines: (terms, _, context) => terms.flatMap((term) => linesOf(outputOf(textIn(term), context))),
  random_choice(terms, _, context) {
    if (terms.length < 2) return terms;
    return context.isApplying ? [terms[randomInt(terms.length)]] : context.unknown();
  },
};

function outputOf(command: string, context: LookupContext): string {
  if (!context.isApplying) context.unknown();
  const { error, status, signal, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], {
    cwd: context.folders.at(-1),
    encoding: 'utf8',
    maxBuffer: LIMITS.characters,
    timeout: LIMITS.commandSeconds * 1000,
  });
  if (!error && status === 0) return stdout;
  const cause = error ? causeOf(error) : `${status ?? signal}: ${stderr.trim().split('\n').at(-1)}`;
  return fail(`the command failed (${cause.replace(/: $/, '')})`, "It runs on this machine, in the playbook's folder.");
}
