import { remember } from '../../collections.ts';
import { errorInText } from '../../document/text-errors.ts';
import type { Source } from '../source.ts';
import { Value } from '../value.ts';
import { literalOrText } from './literal.ts';
import type { Group, Model } from './model.ts';

/** Reads an INI inventory. No INI library does: its host lines are shell words. */
export function readIni(source: Source, model: Model): void {
  let group = model.group('ungrouped');
  let kind = 'hosts';
  // A child joins its parent only once its own section has come, which decides the order of the parent's hosts.
  const awaited = new Map<string, { parent: Group; place: Value }[]>();
  const join = (child: string): void => {
    for (const { parent, place } of awaited.get(child) ?? []) model.addChild(parent, model.group(child, place));
    awaited.delete(child);
  };
  for (const [index, typed] of source.text.split(/\r\n?|\n/).entries()) {
    const line = typed.trim();
    if (line === '' || /^[#;]/.test(line)) continue;
    const valueAt = (key: string | undefined, data?: string): Value =>
      new Value(data, [], {
        source,
        placeOf: () =>
          `${source.file}:${index + 1}:${Math.max(0, typed.indexOf(key ?? line)) + 1}${key ? `: ${key}` : ''}`,
        expand: (text) => text,
      });
    const here = valueAt(undefined);
    const [, name, suffix = 'hosts'] = /^\[\s*([^\s:[\]]+)(?::(\w+))?\s*\]\s*(?:[#;].*)?$/.exec(line) ?? [];
    const error = errorInText(line, false);
    if (error) {
      here.fail(error.message, error.remedy);
    } else if (name) {
      [group, kind] = [model.group(name, here), suffix];
      if (kind !== 'vars') join(name);
      if (!['hosts', 'vars', 'children'].includes(kind)) here.fail('expected [NAME], [NAME:vars] or [NAME:children]');
    } else if (kind === 'vars') {
      const [key = '', text] = line.split(/=(.*)/s).map((part) => part.trim());
      if (text === undefined) here.fail('expected NAME=VALUE');
      else model.setVariable(group, key, { value: valueAt(key, variableText(key, text)), typed: literalOrText(text) });
    } else {
      const [first, ...rest] = splitWords(line) ?? [];
      if (first === undefined) here.fail('a quote is not closed');
      else if (rest.some((word) => kind === 'children' || !/^[^=\s]+=/.test(word)))
        here.fail(
          kind === 'children' ? 'expected the name of one group' : 'expected a host, then NAME=VALUE',
          'Put straight quotes around a value with spaces, and no spaces around "=".',
        );
      else if (kind === 'children') {
        remember(awaited, first, () => []).push({ parent: group, place: here });
        if (model.has(first)) join(first);
      } else {
        const pairs = rest.map((word) => word.split(/=(.*)/s));
        model.addHosts(
          first,
          here,
          group,
          pairs.map(([key = '', text = '']) => [
            key,
            { value: valueAt(key, unquote(text)), typed: literalOrText(text) },
          ]),
        );
      }
    }
  }
  for (const child of awaited.keys()) join(child);
}

/** Splits as a shell does, up to a comment. Undefined when a quote is left open. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  let isInWord = false;
  for (const [token] of line.matchAll(/\s+|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\{\{[^{}]*\}\}|[^\s'"\\#{]+|./gs)) {
    if (token === '#') break;
    if (token === '"' || token === "'") return undefined;
    if (token.trim() === '') {
      isInWord = false;
      continue;
    }
    const start = isInWord ? (words.pop() ?? '') : '';
    const inner = token.startsWith('"') ? token.replaceAll(/\\(["\\])/g, '$1') : token;
    words.push(start + (token.startsWith('\\') ? token.slice(1) : unquote(inner)));
    isInWord = true;
  }
  return words;
}

// Outside a Python literal, Ansible keeps " #" as part of the value. Only in a password can that be meant.
function variableText(key: string, text: string): string {
  const [, literal] = /^('[^']*'|"[^"]*")\s*(#.*)?$/.exec(text) ?? [];
  return literal ? unquote(literal) : /pass/.test(key) ? text : text.replace(/\s#.*/, '');
}

function unquote(text: string): string {
  return text.replace(/^(['"])(.*)\1$/s, '$2');
}
