// The smallest change to containerd's file that names the folder of hosts.toml files.
import { field, type Static } from '../../lib/task-api.ts';
import { dotted, lineAt, startsWith, type TomlLine, tomlLines } from './toml-lines.ts';

const { either, object, optional, text } = field;

export const DEFAULT_FOLDER = '/etc/containerd/certs.d';
export const MARKER = 'registry-mirror';
export const LOGINS_MARKER = 'registry-logins';
/** Tells a line that provision has to keep from one that it must leave alone. */
export const OWN_LINE = `# provision ${MARKER}`;

export const editSchema = either([
  object({ block: text() }),
  object({ line: text(), regexp: text(), insertAfter: optional(text()), insertBefore: optional(text()) }),
]);
export type Edit = Static<typeof editSchema>;

/** Each version of the file's format has it elsewhere. A file without that line has version 1. */
export function registryTable(version: Pick<TomlLine, 'value'> | undefined): string[] {
  const number = Number(version?.value ?? 1);
  const plugin = number < 2 ? 'cri' : number === 2 ? 'io.containerd.grpc.v1.cri' : 'io.containerd.cri.v1.images';
  return ['plugins', plugin, 'registry'];
}

export function withoutOwnBlock(file: string, marker = MARKER): TomlLine[] {
  return tomlLines(file.replace(new RegExp(`^# BEGIN provision ${marker}$.*^# END provision ${marker}$`, 'ms'), ''));
}

export function tableBlock(table: string[]): string {
  return `[${dotted(table)}]\n  config_path = "${DEFAULT_FOLDER}"`;
}

/** Undefined where no single line can do it. A file with nothing in it gets `newestFormat`. */
export function editFor(file: string, table: string[], newestFormat: string | undefined): Edit | undefined {
  const lines = withoutOwnBlock(file);
  const key = [...table, 'config_path'];
  const existing = lineAt(lines, key);
  if (existing) return lineEdit(lines, existing.start);
  // An inline table cannot be added to.
  if (lines.some(({ path, value }) => value !== undefined && startsWith(table, path))) return undefined;

  const heading = lineAt(lines, table);
  if (heading)
    return lineEdit(lines, `${indentOf(heading)}  config_path`, { insertAfter: `^${literal(heading.start)}` });
  // Dotted keys have defined the table, and a heading would define it a second time.
  const sibling = lines.find((line) => line.table.length < table.length && startsWith(line.path, table));
  if (sibling) {
    const start = indentOf(sibling) + dotted(key.slice(sibling.table.length));
    return lineEdit(lines, start, { insertBefore: patternOf(sibling.start) });
  }
  const version = lineAt(tomlLines(file), ['version'])?.value ?? (lines.length === 0 ? newestFormat : undefined);
  const ownVersion = version && !lineAt(lines, ['version']) ? `version = ${version}\n` : '';
  return { block: ownVersion + tableBlock(table) };
}

// A line is found by its text alone, and other plugins have a config_path too.
function lineEdit(
  lines: TomlLine[],
  start: string,
  place?: { insertAfter?: string; insertBefore?: string },
): Edit | undefined {
  const alike = lines.filter((line) => line.start === start);
  if (alike.length > (place ? 0 : 1)) return undefined;
  return { line: `${start} = "${DEFAULT_FOLDER}" ${OWN_LINE}`, regexp: patternOf(start), ...place };
}

function patternOf(start: string): string {
  return String.raw`^${literal(start)}\s*=`;
}

function literal(words: string): string {
  return words.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`);
}

function indentOf({ start }: TomlLine): string {
  return start.slice(0, start.search(/\S/));
}
