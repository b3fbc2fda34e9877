/** The lines of a file, without their ends. No file has none. */
export function linesOf(text: string | undefined): string[] {
  return text ? text.replace(/\n$/, '').split('\n') : [];
}

export function textOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
