import { withPort } from '../../lib/task-api.ts';

export type Lines = (string | false | undefined | Lines)[];

/** Makes one word of any text. HAProxy reads \xNN anywhere outside quotes. */
export function word(text: string): string {
  return Buffer.from(text)
    .toString('latin1')
    .replaceAll(/[^\w./:@=,+%?&~-]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function section(heading: string, lines: Lines): string {
  return `${heading}\n${indented(lines)}`;
}

export function bindLines(addresses: string[], port: number): string[] {
  return addresses.map((address) => `bind ${withPort(address, port)}${address === '::' ? ' v6only' : ''}`);
}

/** Only those of `keys`, in that order. */
export function timeoutLines(timeouts: Record<string, string | undefined>, keys = Object.keys(timeouts)): Lines {
  const keyword = (key: string): string => key.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return keys.map((key) => timeouts[key] && `timeout ${keyword(key)} ${timeouts[key]}`);
}

function indented(lines: Lines): string {
  return lines
    .map((line) => (Array.isArray(line) ? indented(line) : line ? `  ${line.replaceAll('\n', '\n  ')}\n` : ''))
    .join('');
}
