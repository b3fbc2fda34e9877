import { NodeError } from '../errors.ts';
import { allProbes, mapProbe, type Probe } from '../remote/probe.ts';
import { missingFile, readFile, rootFile } from './file-content.ts';
import { type Sensitivity, showContents } from './masking.ts';
import { type Difference, type FileContent, type Relations, type Resource, relationsOf } from './resource.ts';

export interface BlockOptions extends Relations {
  path: string;
  /** Names the block in its two comment lines. */
  marker: string;
  content: string;
  /** A new block goes to the end of this INI section, not of the file. */
  section?: string;
  sensitive?: Sensitivity;
  /** For a file that does not exist yet. Default 0o644, or 0o600 when sensitive. */
  mode?: number;
  /** A missing file is an error. */
  needsFile?: boolean;
}

export type BlockMemo = {
  path: string;
  marker: string;
  section?: string;
  sensitive: Sensitivity;
  fileExisted: boolean;
};

/** Lines between two comments in a file that belongs to someone else. All other bytes stay as they are. */
export function block(options: BlockOptions): Resource {
  const { path, marker, sensitive = false } = options;
  const mode = options.mode ?? (sensitive === true ? 0o600 : 0o644);
  // Latin-1 carries any bytes through a string unharmed.
  const edit = (current: FileContent | undefined): FileContent => ({
    ...(current ?? rootFile('', mode)),
    content: Buffer.from(
      withBlock(current?.content.toString('latin1') ?? '', {
        ...options,
        content: Buffer.from(options.content).toString('latin1'),
      }),
      'latin1',
    ),
  });
  return {
    kind: 'block',
    id: `block:${path}:${marker}`,
    name: path,
    isSecret: sensitive === true,
    rendered: { path, content: edit(undefined).content, mode },
    ...relationsOf(options),
    look: (memo) =>
      mapProbe(readFile(path), (found) => {
        if (!found && options.needsFile) return missingFile(path);
        const { content } = edit(found);
        if (found?.content.equals(content)) return undefined;
        const fileExisted = (memo as BlockMemo | undefined)?.fileExisted ?? found !== undefined;
        return {
          action: found ? 'update' : 'create',
          ...showContents(found?.content ?? Buffer.alloc(0), content, sensitive),
          operations: [{ type: 'edit', path, observed: found, edit }],
          memo: { path, marker, section: options.section, sensitive, fileExisted } satisfies BlockMemo,
        };
      }),
  };
}

/** No block with this marker. */
export function absentBlock(options: Omit<BlockOptions, 'content'>): Resource {
  const { path, marker, sensitive = false } = options;
  const id = `block:${path}:${marker}`;
  return {
    kind: 'block',
    id,
    name: path,
    ...relationsOf(options),
    look: (memo) =>
      mapProbe(
        allProbes([readFile(path), removeBlock({ path, marker, sensitive, fileExisted: true, ...(memo as object) })]),
        ([found, removal]) =>
          found && findBlock(String(found.content), options) ? { ...removal, forgets: [id] } : undefined,
      ),
  };
}

export function removeBlock({ path, marker, sensitive, fileExisted }: BlockMemo): Probe<Difference> {
  const edit = (current: FileContent | undefined): FileContent | undefined => {
    const rest = withoutBlock(current?.content.toString('latin1') ?? '', { path, marker });
    return current && (rest !== '' || fileExisted) ? { ...current, content: Buffer.from(rest, 'latin1') } : undefined;
  };
  return mapProbe(readFile(path), (found) => ({
    action: edit(found) ? 'update' : 'remove',
    ...showContents(found?.content ?? Buffer.alloc(0), edit(found)?.content ?? Buffer.alloc(0), sensitive),
    operations: [{ type: 'edit', path, observed: found, edit }],
  }));
}

type Marked = Pick<BlockOptions, 'path' | 'marker'>;

export function withBlock(text: string, options: Marked & Pick<BlockOptions, 'content' | 'section'>): string {
  const [begin, end] = markerLines(options.marker);
  const lines = `${begin}\n${options.content.replace(/(?<=[^\n])$/, '\n')}${end}\n`;
  const span = findBlock(text, options);
  if (span) return text.slice(0, span.start) + lines + text.slice(span.end);

  const heading = options.section === undefined ? '' : `[${options.section}]`;
  const section = heading ? findLine(text, heading) : undefined;
  const nextSection = section ? text.slice(section.end).search(/^\[/m) : -1;
  const position = section && nextSection !== -1 ? section.end + nextSection : text.length;
  const head = text.slice(0, position).replace(/(?<=[^\n])$/, '\n');
  return `${head}${heading && !section ? `${heading}\n` : ''}${lines}${text.slice(position)}`;
}

export function withoutBlock(text: string, options: Marked): string {
  const span = findBlock(text, options);
  return span ? text.slice(0, span.start) + text.slice(span.end) : text;
}

/** The lines between the two comments. */
export function blockIn(text: string, options: Marked): string | undefined {
  const span = findBlock(text, options);
  return (
    span &&
    text
      .slice(span.start, span.end)
      .split(/(?<=\n)/)
      .slice(1, -1)
      .join('')
  );
}

function findBlock(text: string, { path, marker }: Marked): { start: number; end: number } | undefined {
  const [beginLine, endLine] = markerLines(marker);
  const begin = findLine(text, beginLine);
  const end = findLine(text, endLine);
  if (!begin && !end) return undefined;
  // Guessing where a damaged block ends could delete someone's lines.
  if (!begin || !end || end.start < begin.start || findLine(text.slice(begin.end), beginLine)) {
    throw new NodeError(`the lines "${beginLine}" and "${endLine}" in ${path} do not form one pair`, {
      remedy: 'Delete what is left of that block by hand; it will be written again.',
    });
  }
  return { start: begin.start, end: end.end };
}

function findLine(text: string, wanted: string): { start: number; end: number } | undefined {
  let start = 0;
  for (const line of text.split(/(?<=\n)/)) {
    if (line.trim() === wanted) return { start, end: start + line.length };
    start += line.length;
  }
  return undefined;
}

function markerLines(marker: string): [string, string] {
  return [`# BEGIN provision ${marker}`, `# END provision ${marker}`];
}
