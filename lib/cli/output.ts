import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** A line, or a part of one. Colour is kept apart from the text, so that all text can be made harmless. */
export type Text = string | { style: Style; text: Text } | Text[];

const JSON_VERSION = 1;

export function paint(style: Style, text: Text): Text {
  return { style, text };
}

export function print(lines: Text[]): void {
  write(process.stdout, lines);
}

export function printError(lines: Text[]): void {
  write(process.stderr, lines);
}

export function printJson(document: object): void {
  process.stdout.write(`${JSON.stringify({ version: JSON_VERSION, ...document }, undefined, 2)}\n`);
}

/** The result of a command that has succeeded, in the form that was asked for. */
export function printSuccess({ json }: { json?: boolean }, document: object, lines: Text[]): void {
  if (json) printJson({ ok: true, ...document });
  else print(lines);
}

/** For a file that goes to standard output, and must arrive as it is. */
export function printFile(text: string): void {
  process.stdout.write(text);
}

export function splitLines(text: string, indent = ''): string[] {
  return text.split(/\r?\n/).map((line) => `${indent}${line}`);
}

export function formatText(text: Text, inColour = false): string {
  if (typeof text === 'string') return escapeControls(text);
  if (Array.isArray(text)) return text.map((part) => formatText(part, inColour)).join('');
  const inner = formatText(text.text, inColour);
  return inColour ? styleText(text.style, inner, { validateStream: false }) : inner;
}

/** At most `width` characters of it, with "..." where it is cut. */
export function clip(text: Text, width: number): Text {
  if (formatText(text).length <= width) return text;
  let room = width - 3;
  const cut = (part: Text): Text => {
    if (Array.isArray(part)) return part.map(cut);
    if (typeof part !== 'string') return paint(part.style, cut(part.text));
    // Not between the halves of a character.
    const kept = escapeControls(part).slice(0, room);
    room -= kept.length;
    return kept.replace(/\p{Surrogate}$/u, '');
  };
  return [cut(text), '...'];
}

/** Text from nodes and files must not move the cursor, forge a line or reorder what is shown. */
function escapeControls(text: string): string {
  return text.replaceAll(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

function write(stream: NodeJS.WriteStream, lines: Text[]): void {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const inColour = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && TERM !== 'dumb');
  if (stream.writable) stream.write(lines.map((line) => `${formatText(line, inColour)}\n`).join(''));
}
