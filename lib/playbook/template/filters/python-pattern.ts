// Python's regular expressions, as JavaScript's.
import { createContext, Script } from 'node:vm';
import { fail, failLimit } from '../error.ts';
import { isAnsible, LIMITS, spend } from '../rendering.ts';

export interface PatternFlags {
  ignoresCase: boolean;
  isMultiline: boolean;
}

const WORD = String.raw`\p{L}\p{N}_`;
const OUTSIDE_CLASS: Record<string, string> = {
  A: '(?<![^])',
  Z: '(?![^])',
  w: `[${WORD}]`,
  W: `[^${WORD}]`,
  b: `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`,
};
const PART = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P=\w+\)|\(\?P<|\(\?#[^)]*\)|\{\d*,\d*\}|\{\d+\}|./gsu;

export function compilePattern(pattern: string, { ignoresCase, isMultiline }: PatternFlags): RegExp {
  spend(pattern.length);
  const [head = '', inline = ''] = /^((?:\(\?[aimsux]+\))*)/.exec(pattern) ?? [];
  const hasLines = isMultiline || inline.includes('m');
  let isInComment = false;
  const source = pattern.slice(head.length).replaceAll(PART, (part) => {
    if (inline.includes('x')) {
      isInComment = part === '#' || (isInComment && part !== '\n');
      if (isInComment || /^\s$/.test(part)) return '';
    }
    if (part.startsWith('\\'))
      return (inline.includes('a') && /[wWb]/.test(part) ? part : OUTSIDE_CLASS[part.slice(1)]) ?? escapeOf(part);
    if (part.startsWith('[') && part.length > 1)
      return part
        .replace(/^(\[\^?)\](?=.)/s, '$1\\]')
        .replaceAll(/(\\[wds])-(?!\]$)/g, '$1\\-')
        .replaceAll(/\\./gsu, (one) => (one === '\\w' ? WORD : escapeOf(one)));
    if (part.startsWith('(?P')) return part === '(?P<' ? '(?<' : `\\k<${part.slice(4, -1)}>`;
    if (part.startsWith('(?#')) return '';
    if (part === '.') return inline.includes('s') ? '[^]' : '[^\\n]';
    if (part === '^') return hasLines ? '(?<![^\\n])' : '^';
    if (part === '$') return hasLines ? '(?![^\\n])' : '(?=\\n?$)';
    return /^[{}\]]$/.test(part) ? `\\${part}` : part.replace(/^\{,/, '{0,');
  });
  const flags = ignoresCase || inline.includes('i') ? 'gi' : 'g';
  // Released playbooks may hold patterns that only JavaScript takes.
  const compiled = attempt(source, `${flags}u`) ?? (isAnsible() ? undefined : attempt(pattern, flags));
  return (
    compiled ??
    fail(
      'the regular expression is not valid, or not supported',
      'Check its brackets, and put flags such as (?i) first.',
    )
  );
}

const QUICK_TRIES = 1e7;
const search = new Script('work()');
let context: { work?: () => unknown } | undefined;

/** A pattern such as `(a+)+$` can search for years, and only a script with a deadline can be stopped. */
export function matchesOf(pattern: RegExp, text: string, limit = Infinity): RegExpExecArray[] {
  const found: RegExpExecArray[] = [];
  const work = (): void => {
    for (const match of text.matchAll(pattern)) {
      spend();
      if (found.push(match) >= limit) break;
    }
  };
  if (mostTries(pattern, text) < QUICK_TRIES) work();
  else withDeadline('the regular expression', work);
  return found;
}

/** A bound on the backtracking. Setting a deadline takes a hundred times as long as a usual search. */
function mostTries({ source }: RegExp, { length }: string): number {
  if (/\)[*+{]/.test(source)) return Infinity;
  const count = (part: RegExp): number => source.match(part)?.length ?? 0;
  return (length + 1) ** (count(/[*+]|\{\d+,/g) + 1) * 2 ** count(/\||(?<!\()\?|\\\(\?/g);
}

export function withDeadline(subject: string, work: () => void): void {
  context ??= createContext({});
  context.work = work;
  try {
    search.runInContext(context, { timeout: LIMITS.patternSeconds * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    failLimit(
      `${subject} takes more than ${LIMITS.patternSeconds} seconds`,
      'Avoid a repeat inside a repeat, such as (a+)+.',
    );
  }
}

function escapeOf(part: string): string {
  return /^\\[a-zA-Z\d]/.test(part) ? part : `\\u{${part.codePointAt(1)?.toString(16)}}`;
}

function attempt(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
