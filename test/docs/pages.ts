import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../lib/package-files.ts';

export const PAGES = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(packagePath(page)),
);

const FENCE = /^( *)```(.*)\n([^]*?)^ *```$/gm;

/** A page's fenced blocks. `label` is what follows the language on the opening fence. */
export function blocksOf(page) {
  const text = readFileSync(packagePath(page), 'utf8');
  return [...text.matchAll(FENCE)].map(({ 1: indent, 2: info, 3: body, index }) => {
    const [language, label] = info.trim().split(/\s+/);
    const line = text.slice(0, index).split('\n').length;
    return { language, label, line, body: body.replaceAll(new RegExp(`^${indent}`, 'gm'), '') };
  });
}

/** What a page has outside its blocks. */
export function proseOf(page) {
  return readFileSync(packagePath(page), 'utf8').replaceAll(FENCE, '');
}

/** The command lines of an `sh` block, or those after "$ " in a `console` block. */
export function linesOf({ language, body }) {
  const lines = body.replaceAll('\\\n', ' ').split('\n');
  if (language === 'console') return lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2));
  return ['sh', 'bash', 'zsh', 'fish'].includes(language) ? lines : [];
}

/** The arguments of each call of provision in a line of shell. */
export function callsIn(line) {
  const commands = [[]];
  for (const word of line.match(/(?:"[^"]*"|'[^']*'|[^\s"'|&;()<>])+|[|&;()<>]+/g) ?? []) {
    if (word.startsWith('#')) break;
    if (/^[|&;()<>]/.test(word)) commands.push([]);
    else commands.at(-1).push(word.replaceAll(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.flatMap((words) => {
    const start = words.findIndex((word) => !/^(\w+=.*|sudo|npx|node|if|!|npm|run|lab|exec|--)$/.test(word));
    return /^(provision|.*bin\/provision\.js)$/.test(words[start] ?? '') ? [words.slice(start + 1)] : [];
  });
}
