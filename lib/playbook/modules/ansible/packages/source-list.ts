// The one-line sources of apt. A file that changes is written as Ansible writes it, with its comments evened out.

interface Line {
  isEnabled: boolean;
  text: string;
  comment: string;
}

/** Undefined for what is no enabled source. */
export function parseSource(typed: string): string | undefined {
  const { isEnabled, text } = parseLine(typed);
  return isEnabled && /^deb(-src)? ./.test(text) ? text : undefined;
}

export function suggestedName(source: string): string {
  const [, place = ''] = source.replaceAll(/\[[^\]]+\]|\w+:\/\//g, '').split(/\s+/);
  return (
    place
      .replace(/^[^@]*@/, '')
      .match(/[a-z\d]+/gi)
      ?.join('_') ?? ''
  );
}

/** Enabled or not. */
export function mentions(list: string, source: string): boolean {
  return linesOf(list).some(({ text }) => text === source);
}

export function withSource(list: string | undefined, source: string): string {
  const lines = linesOf(list ?? '');
  const own = lines.filter(({ text }) => text === source);
  if (own.length === 0) return format([...lines, { isEnabled: true, text: source, comment: '' }]);
  if (own.every(({ isEnabled }) => isEnabled)) return list ?? '';
  return format(lines.map((line) => (own.includes(line) ? { ...line, isEnabled: true } : line)));
}

/** Undefined when no line is left. */
export function withoutSource(list: string | undefined, source: string): string | undefined {
  const lines = linesOf(list ?? '');
  const others = lines.filter(({ text, isEnabled }) => text !== source || !isEnabled);
  return others.length === lines.length ? list : format(others) || undefined;
}

function linesOf(list: string): Line[] {
  return (list.match(/[^\n]*\n|[^\n]+/g) ?? []).map(parseLine);
}

function parseLine(line: string): Line {
  const [, hash, body = '', comment = ''] = /^(#?)(#.*|[^#]*)#?(.*)/s.exec(line.trim()) ?? [];
  const text = /^\s*deb(-src)?\s/.test(body) ? body.trim().replaceAll(/\s+/g, ' ') : body.trim();
  return { isEnabled: !hash, text, comment: comment.trim() };
}

function format(lines: Line[]): string {
  return lines
    .map(({ isEnabled, text, comment }) => `${isEnabled ? '' : '# '}${text}${comment && ` # ${comment}`}\n`)
    .join('');
}
