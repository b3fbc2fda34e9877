// How containerd's own configuration stands to hosts.toml files. containerd says what is in effect; its file says where
// a change has to go.
import { defineFact, field, probe, shellScript, type Static } from '../../lib/task-api.ts';
import { isOlder } from '../versions/index.ts';
import { DEFAULT_FOLDER, editFor, editSchema, registryTable, withoutOwnBlock, OWN_LINE } from './config-edit.ts';
import { dotted, lineAt, startsWith, type TomlLine, tomlLines } from './toml-lines.ts';

const { flag, object, optional, text } = field;

export const DEFAULT_CONFIG = '/etc/containerd/config.toml';
const DEFAULT_LIST = `${DEFAULT_FOLDER}:/etc/docker/certs.d`;

const schema = object({
  /** The folder that containerd reads with no edit of provision's. */
  hostsFolder: optional(text()),
  /** Whether provision can name one. */
  isExtensible: flag(),
  /** There is neither a program nor a file. */
  isMissing: optional(flag()),
  version: optional(text()),
  path: optional(text()),
  edit: optional(editSchema),
  obstacle: optional(object({ cause: text(), remedy: text() })),
});
export type ContainerdConfig = Static<typeof schema>;

/** What shell/read-config.sh prints. */
interface Found {
  version: string | undefined;
  path: string;
  file: string | undefined;
  effective: TomlLine[] | undefined;
  error: string | undefined;
  imports: { path: string; lines: TomlLine[] }[];
}

export const containerdConfig = defineFact({
  name: 'containerd',
  schema,
  probe: probe(withEffectiveConfig(shellScript('tasks/registry-mirror/shell/read-config.sh')), readContainerdConfig),
  assume: () => ({ hostsFolder: DEFAULT_FOLDER, isExtensible: true }),
});

export function withEffectiveConfig(script: string): string {
  return `${shellScript('tasks/registry-mirror/shell/effective-config.sh')}\n${script}`;
}

export function readContainerdConfig(output: string): ContainerdConfig {
  const found = parseParts(output);
  return { version: found.version, path: found.path, isExtensible: false, ...judge(found) };
}

function judge(found: Found): Partial<ContainerdConfig> {
  const { version, path, file = '', error } = found;
  if (found.file === undefined && !version) return { isMissing: true };
  if (error) return refusal(`containerd cannot load ${path}: ${error}`, 'Correct that file.');

  const lines = tomlLines(file);
  const table = registryTable(lineAt(withoutOwnBlock(file).length > 0 ? lines : (found.effective ?? []), ['version']));
  // Before containerd is installed, its file is all there is to go by.
  const effective = found.effective ?? lines;
  const inEffect = ofRegistry(effective, found.effective ? registryTable(lineAt(effective, ['version'])) : table);
  const folders = lineAt(inEffect, ['config_path'])?.value;
  const setting = `config_path = "${DEFAULT_FOLDER}" under [${dotted(table)}]`;
  const byHand = `Set ${setting} there, and restart containerd.`;

  if (found.effective && folders === undefined)
    return refusal(
      `${path} turns off containerd's CRI plugin`,
      'Take it out of disabled_plugins, and restart containerd.',
    );
  // With one of these beside config_path, containerd starts without its CRI plugin.
  if (
    inEffect.some(({ path: [key, host, part] }) => (key === 'mirrors' && host) || (key === 'configs' && part === 'tls'))
  ) {
    return refusal(
      `containerd's configuration has the old "mirrors" or "tls" tables, which rule out hosts.toml files`,
      `Move them to registryMirrors, and delete them from ${[path, ...found.imports.map((one) => one.path)].join(' or ')}.`,
    );
  }

  // From 2.1 on containerd pulls through its transfer service, which takes a list for the name of one folder.
  const readsLists = !effective.some((line) => line.path.at(-1) === 'use_local_image_pull' && line.value === 'false');
  const isOwn = file.includes(OWN_LINE) || withoutOwnBlock(file).length < lines.length;
  const [first = '', second] = (folders ?? '').split(':');
  const isUsable = first.startsWith('/') && (second === undefined || readsLists);
  if (isUsable && !(isOwn && folders === DEFAULT_FOLDER)) return { hostsFolder: first };
  if (folders && ![DEFAULT_FOLDER, DEFAULT_LIST].includes(folders)) {
    return refusal(
      `containerd ${version ?? ''} finds no hosts.toml files with config_path = "${folders}"`,
      'Name one folder there, by its absolute path, and restart containerd.',
    );
  }

  const overriding = isUsable ? undefined : found.imports.findLast((one) => overrides(one.lines, version));
  if (overriding)
    return refusal(`${overriding.path} overrides the registry settings of ${path}, which imports it`, byHand);
  if (!isUsable && lineAt(lines, [...table, 'config_path'])?.value === DEFAULT_FOLDER)
    return refusal(
      `containerd ignores the config_path in ${path}`,
      'Give that file and its imports the same "version".',
    );
  if (/^\/usr\/(?!local\/)/.test(path))
    return refusal(
      `containerd reads ${path}, which belongs to the system`,
      `Start it with a copy in ${DEFAULT_CONFIG}.`,
    );
  const edit = editFor(file, table, lineAt(effective, ['version'])?.value);
  if (!edit) return refusal(`${path} has no line of its own for the registry's config_path`, byHand);
  return { isExtensible: true, edit };
}

function refusal(cause: string, remedy: string): Pick<ContainerdConfig, 'obstacle'> {
  return { obstacle: { cause, remedy } };
}

/** The lines below the registry's table, with paths that start there. */
function ofRegistry(lines: TomlLine[], table: string[]): TomlLine[] {
  return lines
    .filter(({ path }) => startsWith(path, table))
    .map((line) => ({ ...line, path: line.path.slice(table.length) }));
}

// containerd 1 replaces a plugin's whole table with that of an import, and containerd 2 only the keys that it has.
function overrides(imported: TomlLine[], version = '1'): boolean {
  const table = registryTable(lineAt(imported, ['version']));
  const replaced = isOlder(version, '2') ? table.slice(0, 2) : [...table, 'config_path'];
  return imported.some(({ path }) => startsWith(path, replaced));
}

function parseParts(output: string): Found {
  const parts = output
    .split(/^@@ /m)
    .map((part) => /^(?<kind>\w+) ?(?<path>.*)\n(?<body>[^]*)/.exec(part)?.groups ?? {});
  const partOf = (kind: string): Record<string, string | undefined> => parts.find((part) => part.kind === kind) ?? {};
  const effective = partOf('effective').body;
  return {
    version: /\sv?(\d+(?:\.\d+)+)/.exec(partOf('version').body ?? '')?.[1],
    path: partOf('file').path ?? partOf('missing').path ?? DEFAULT_CONFIG,
    file: partOf('file').body,
    effective: effective === undefined ? undefined : tomlLines(effective),
    error: partOf('error').body?.trim(),
    imports: parts.flatMap(({ kind, path = '', body = '' }) =>
      kind === 'import' ? { path, lines: tomlLines(body) } : [],
    ),
  };
}
