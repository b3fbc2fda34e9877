// Reads the plain YAML that long lists are written in, several times faster than the library and into the same nodes.
// It gives up at anything else, mistakes included, and the library then reads the file.
import { Alias, Document, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';

const BLANK_LINES = /(?: *(?:#.*)?\n)*( *)/y;
const LINE_END = /(?: +#.*| *)\n/y;
const SPACES = / */y;
const FLOW_SPACE = /[ \n]*/y;
const DASH = /-(?=[ \n])/y;
const KEY = /([A-Za-z_][\w./-]{0,200}|<<):(?=[ \n])/y;
const FLOW_KEY = /([A-Za-z_][\w./-]{0,200}|<<): |"([\w./-]{1,200})":/y;
const ANCHOR = /&([\w-]+)(?=[ \n])/y;
const ALIAS = /\*([\w-]+)/y;
const QUOTED = /"([^"\\\n]*)"|'([^'\n]*)'/y;
const PLAIN = /[\w/$](?:[!-9;-~]|:(?=[!-~])| +(?=\w))*/y;
const FLOW_PLAIN = /[\w/$](?:[\w./=!@%*-]|:(?=[\w/])| +(?=\w))*/y;
const LITERAL = /\|(-?)\n(?=( +)\S)((?:\2\S.*\n)+)(?! *\n)/y;
const MAX_DEPTH = 32;

class NotPlain extends Error {}

export function readPlainYaml(source: string): Document.Parsed | undefined {
  if (/[^\n -~\u00a1-\u2027\u2030-\ud7ff]/.test(source)) return undefined;
  try {
    const document = new Document();
    document.contents = new Reader(source.endsWith('\n') ? source : `${source}\n`).document();
    return document as Document.Parsed;
  } catch (error) {
    if (error instanceof NotPlain) return undefined;
    throw error;
  }
}

class Reader {
  readonly #source: string;
  #offset = 0;
  /** The indentation of the line that is next, or -1 at the end. */
  #column = 0;

  constructor(source: string) {
    this.#source = source;
  }

  document(): Node {
    this.#take(/(?:(?:#.*)?\n)*---\n/y);
    this.#nextLine();
    const isFlow = this.#source[this.#offset] === '{';
    const node = isFlow ? this.#inline(PLAIN, FLOW_SPACE, 0) : this.#block(0);
    if (isFlow) this.#endLine();
    return this.#column === -1 ? node : giveUp();
  }

  #block(depth: number): Node {
    const column = this.#column;
    if (depth > MAX_DEPTH) giveUp();
    if (this.#sees(DASH)) {
      const list = placed(new YAMLSeq(), this.#offset);
      for (let start = this.#offset; this.#column === column && this.#take(DASH); start = this.#offset) {
        this.#take(SPACES);
        const isMap = this.#sees(KEY);
        if (isMap) this.#column += this.#offset - start;
        list.items.push(isMap ? this.#block(depth + 1) : this.#value(column, false, depth));
      }
      return list;
    }
    const map = placed(new YAMLMap(), this.#offset);
    do map.items.push(new Pair(this.#key(KEY), this.#value(column, true, depth)));
    while (this.#column === column);
    return map;
  }

  /** What follows a key or a dash. A list may stand at the indentation of its key. */
  #value(column: number, isKeyed: boolean, depth: number): Node {
    const anchor = this.#sees(LINE_END) ? undefined : this.#take(SPACES) && this.#take(ANCHOR)?.[1];
    let node: Node;
    if (this.#take(LINE_END)) {
      this.#nextLine();
      const isInside = this.#column > column || (this.#column === column && isKeyed && this.#sees(DASH));
      node = isInside ? this.#block(depth + 1) : giveUp();
    } else {
      this.#take(SPACES);
      node = this.#literal(column) ?? this.#wholeLine(depth);
    }
    if (anchor) (node instanceof Alias ? giveUp() : node).anchor = anchor;
    return node;
  }

  #literal(column: number): Node | undefined {
    const offset = this.#offset;
    const match = this.#take(LITERAL);
    if (!match) return undefined;
    const [, strips, indent = '', lines = ''] = match;
    if (indent.length <= column || this.#source.startsWith(indent, this.#offset)) giveUp();
    this.#nextLine();
    const text = lines.slice(indent.length).replaceAll(`\n${indent}`, '\n');
    return scalar(strips ? text.slice(0, -1) : text, 'BLOCK_LITERAL', offset);
  }

  #wholeLine(depth: number): Node {
    const node = this.#inline(PLAIN, SPACES, depth);
    this.#endLine();
    return node;
  }

  #inline(plain: RegExp, space: RegExp, depth: number): Node {
    const offset = this.#offset;
    const first = this.#source[offset];
    if (first === '[' || first === '{') return this.#flow(first === '{', space, depth + 1);
    if (first === '*') return placed(new Alias(this.#take(ALIAS)?.[1] ?? giveUp()), offset);
    if (first !== '"' && first !== "'") return scalar(this.#take(plain)?.[0] ?? giveUp(), 'PLAIN', offset);
    const [, double, single = ''] = this.#take(QUOTED) ?? giveUp();
    return scalar(double ?? single, first === '"' ? 'QUOTE_DOUBLE' : 'QUOTE_SINGLE', offset);
  }

  #flow(isMap: boolean, space: RegExp, depth: number): Node {
    if (depth > MAX_DEPTH) giveUp();
    const node = placed(isMap ? new YAMLMap() : new YAMLSeq(), this.#offset++);
    const items: unknown[] = node.items;
    for (;;) {
      this.#take(space);
      if (this.#source[this.#offset] === (isMap ? '}' : ']')) break;
      if (items.length > 0 && this.#source[this.#offset++] !== ',') giveUp();
      this.#take(space);
      const key = isMap && this.#key(FLOW_KEY);
      this.#take(SPACES);
      const value = this.#inline(FLOW_PLAIN, space, depth);
      items.push(key ? new Pair(key, value) : value);
    }
    this.#offset++;
    return node;
  }

  #key(pattern: RegExp): Scalar {
    const offset = this.#offset;
    const [, plain, quoted = ''] = this.#take(pattern) ?? giveUp();
    return scalar(plain ?? quoted, plain ? 'PLAIN' : 'QUOTE_DOUBLE', offset);
  }

  #endLine(): void {
    if (!this.#take(LINE_END)) giveUp();
    this.#nextLine();
  }

  #nextLine(): void {
    const indent = this.#take(BLANK_LINES)?.[1] ?? '';
    this.#column = this.#offset === this.#source.length ? -1 : indent.length;
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#offset;
    return pattern.test(this.#source);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const match = pattern.exec(this.#source);
    if (match) this.#offset = pattern.lastIndex;
    return match;
  }
}

// Values stay text: convert.ts reads them by the schema, and asks only whether one is null.
function scalar(text: string, type: Scalar.Type, offset: number): Scalar {
  const node = placed(new Scalar(type === 'PLAIN' && /^(null|Null|NULL)$/.test(text) ? null : text), offset);
  node.source = text;
  node.type = type;
  return node;
}

function placed<T extends Node>(node: T, offset: number): T {
  node.range = [offset, offset, offset];
  return node;
}

function giveUp(): never {
  throw new NotPlain();
}
