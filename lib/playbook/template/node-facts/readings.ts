import { groupBy } from '../../../collections.ts';

export type Facts = Record<string, unknown>;

/** What shell/ansible-facts.sh has printed, by its source: a file's path, or a word for a program's output. */
export class Readings {
  readonly #lines: Map<string, string[][]>;
  readonly #links: Map<string, string>;

  constructor(output: string) {
    let begun = '';
    const pairs = output.split('\n').flatMap((line) => {
      const end = line.indexOf('\0');
      if (end === 0) begun = line.slice(1);
      return end === 0 || line === '' ? [] : [[end > 0 ? line.slice(0, end) : begun, line.slice(end + 1)]];
    });
    this.#lines = groupBy(pairs, ([source = '']) => source);
    const links = this.lines('links').map((line) => /^'?(.*?)'? -> '?(?:.*\/)?(.*?)'?$/.exec(line) ?? []);
    this.#links = new Map(links.map(([, path = '', target = '']) => [path, target]));
  }

  lines(source: string): string[] {
    return this.#lines.get(source)?.map(([, line = '']) => line) ?? [];
  }

  /** Undefined for what is missing or empty. */
  text(source: string): string | undefined {
    return this.lines(source).join('\n').trim() || undefined;
  }

  /** The lines of the form KEY=VALUE. */
  settings(source: string): Record<string, string | undefined> {
    const found = this.lines(source).map((line) => /^(\w+)=(["']?)(.*)\2\s*$/.exec(line));
    return Object.fromEntries(found.flatMap((match) => (match ? [[match[1], match[3]]] : [])));
  }

  /** The first group of each file, path or link that matches. */
  names(pattern: RegExp): string[] {
    const all = [...this.#lines.keys(), ...this.lines('paths'), ...this.#links.keys()];
    return all.flatMap((path) => pattern.exec(path)?.[1] ?? []);
  }

  /** The names in a folder, of those paths that were looked for. */
  entries(folder: string): string[] {
    return this.lines('paths').flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
  }

  has(path: string): boolean {
    return this.lines('paths').includes(path);
  }

  /** The last part of a link's target. */
  target(link: string): string | undefined {
    return this.#links.get(link);
  }

  /** The names under which a folder of /dev/disk knows a device. */
  diskNames(folder: string, device: string): string[] {
    const prefix = `/dev/disk/${folder}/`;
    return [...this.#links].flatMap(([path, target]) =>
      target === device && path.startsWith(prefix) ? path.slice(prefix.length) : [],
    );
  }
}

export function wordsOf(line: string): string[] {
  return line.split(/\s+/).filter(Boolean);
}

export function withoutUndefined(facts: Facts): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
}
