import { failSyntax } from '../error.ts';
import type { Use } from './names.ts';
import type { Token } from './tokens.ts';
import type { Expression, Statement } from './tree.ts';

/** A place in the tokens of a template. */
export class Cursor {
  /** The variables that were named so far, each time. */
  readonly names: string[] = [];
  readonly uses: Use[] = [];
  /** The texts in quotes so far. */
  readonly texts = new Set<string>();
  readonly blocks = new Map<string, Statement[]>();
  /** The setting of the `autoescape` around this place. */
  escapes: Expression | undefined;
  readonly #tokens: Token[];
  #at = 0;

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#at + ahead, this.#tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.#at++;
    return token;
  }

  sees(word: string, ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return text === word && kind !== 'string' && kind !== 'text' && kind !== 'close';
  }

  /** Passes one of the words, if it is next. */
  take(...words: string[]): string | undefined {
    return words.some((word) => this.sees(word)) ? this.next().text : undefined;
  }

  expect(word: string): void {
    if (!this.take(word)) this.refuse(`"${word}"`);
  }

  name(): string {
    return this.peek().kind === 'name' ? this.next().text : this.refuse('a name');
  }

  close(): void {
    if (this.peek().kind !== 'close') this.refuse('the end of the tag');
    this.next();
  }

  /** Reads what stands between commas, up to the closing bracket. */
  listUntil<T>(end: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.take(end)) {
      items.push(read());
      if (!this.sees(end) && !this.take(',')) this.refuse(`"," or "${end}"`);
    }
    return items;
  }

  refuse(expected: string): never {
    const { kind, text, line } = this.peek();
    const found = kind === 'sign' || kind === 'close' ? `"${text}"` : kind === 'end' ? 'end' : kind;
    return failSyntax(`unexpected ${found}, expected ${expected}`, line);
  }
}
