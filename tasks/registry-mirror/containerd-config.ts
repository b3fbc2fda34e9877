// How containerd's own configuration stands to hosts.toml files. containerd says what is in effect; its file says where
// a change has to go.
import { defineFact, field, probe, type Static, shellScript, unique } from '../../lib/task-api.ts';
import { isOlder } from '../versions/index.ts';
import {
  DEFAULT_FOLDER,
  editFor,
  editSchema,
  LOGINS_MARKER,
  OWN_LINE,
  registryTable,
  withoutOwnBlock,
} from './config-edit.ts';
import { dotted, lineAt, type Part, partsOf, startsWith, type TomlLine, tomlLines } from './toml-lines.ts';

const { flag, list, object, optional, text } = field;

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
  /** The file and the table in which a login takes effect, and the hosts for which someone else has put one there. */
  logins: optional(object({ path: text(), table: list(text()), foreign: list(text()) })),
});
export type ContainerdConfig = Static<typeof schema>;
type Refusal = Pick<ContainerdConfig, 'obstacle'>;

/** What shell/read-config.sh prints. */
interface Found {
  version: string | undefined;
  path: string;
  file: string | undefined;
  effective: TomlLine[] | undefined;
  error: string | undefined;
  imports: { path: string; file: string; lines: TomlLine[] }[];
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
  return {
    version: found.version,
    path: found.path,
    isExtensible: false,
    logins: placeOfLogins(found),
    ...judge(found),
  };
}

function judge(found: Found): Partial<ContainerdConfig> {
  const { version, path, file = '', error } = found;
  if (found.file === undefined && !version) return { isMissing: true };
  if (error) return refusal(`containerd cannot load ${path}: ${error}`, 'Correct that file.');
  // Before containerd is installed, its file is all there is to go by.
  const effective = found.effective ?? tomlLines(file);
  const registry = ofRegistry(effective);
  const ruledOut = refuseWithoutCri(found, effective, registry);
  if (ruledOut) return ruledOut;

  const folders = lineAt(registry, ['config_path'])?.value ?? '';
  const isOwn = file.includes(OWN_LINE) || withoutOwnBlock(file).length < tomlLines(file).length;
  if (isOwn && folders === DEFAULT_FOLDER) return findEdit(found);
  // From 2.1 on containerd pulls through its transfer service, which takes a list for the name of one folder.
  const readsLists = !effective.some((line) => line.path.at(-1) === 'use_local_image_pull' && line.value === 'false');
  const [first = '', second] = folders.split(':');
  if (first.startsWith('/') && (second === undefined || readsLists)) return { hostsFolder: first };
  if (folders === '' || folders === DEFAULT_LIST) return refuseOverridden(found) ?? findEdit(found);
  const remedy = 'Name one folder there, by its absolute path, and restart containerd.';
  return refusal(`containerd finds no hosts.toml files with config_path = "${folders}"`, remedy);
}

function refuseWithoutCri({ path, imports }: Found, effective: TomlLine[], registry: TomlLine[]): Refusal | undefined {
  if (/["'.]cri["']/.test(lineAt(effective, ['disabled_plugins'])?.value ?? '')) {
    const remedy = 'Take it out of disabled_plugins, and restart containerd.';
    return refusal(`${path} turns off containerd's CRI plugin`, remedy);
  }
  // With one of these beside config_path, containerd starts without its CRI plugin.
  const isOld = ({ path: [key, host, part] }: TomlLine): boolean =>
    (key === 'mirrors' && host !== undefined) || (key === 'configs' && part === 'tls');
  if (!registry.some(isOld)) return undefined;
  return refusal(
    `containerd's configuration has the old "mirrors" or "tls" tables, which rule out hosts.toml files`,
    `Move them to registryMirrors, and delete them from ${[path, ...imports.map((one) => one.path)].join(' or ')}.`,
  );
}

function refuseOverridden(found: Found): Refusal | undefined {
  const { version, path, file = '', imports } = found;
  const overriding = imports.findLast(({ lines }) => overrides(lines, version));
  if (overriding) {
    const cause = `${overriding.path} overrides the registry settings of ${path}, which imports it`;
    return refusal(cause, byHand(registryTable(lineAt(overriding.lines, ['version']))));
  }
  if (lineAt(tomlLines(file), [...tableToEdit(found), 'config_path'])?.value !== DEFAULT_FOLDER) return undefined;
  return refusal(`containerd ignores the config_path in ${path}`, 'Give that file and its imports the same "version".');
}

export function refuseSystemFile(path: string): Refusal | undefined {
  if (!/^\/usr\/(?!local\/)/.test(path)) return undefined;
  return refusal(`containerd reads ${path}, which belongs to the system`, `Start it with a copy in ${DEFAULT_CONFIG}.`);
}

function findEdit(found: Found): Partial<ContainerdConfig> {
  const { path, file = '', effective = [] } = found;
  const ruledOut = refuseSystemFile(path);
  if (ruledOut) return ruledOut;
  const table = tableToEdit(found);
  const edit = editFor(file, table, lineAt(effective, ['version'])?.value);
  if (edit) return { isExtensible: true, edit };
  return refusal(`${path} has no line of its own for the registry's config_path`, byHand(table));
}

function placeOfLogins(found: Found): ContainerdConfig['logins'] {
  const { version = '1', imports } = found;
  const overriding = isOlder(version, '2') ? imports.findLast(({ lines }) => overrides(lines, version)) : undefined;
  const { path, file = '' } = overriding ?? found;
  const table = overriding ? registryTable(lineAt(overriding.lines, ['version'])) : tableToEdit(found);
  const foreign = withoutOwnBlock(file, LOGINS_MARKER)
    .filter((line) => startsWith(line.path, [...table, 'configs']) && line.path[table.length + 2] === 'auth')
    .map((line) => line.path[table.length + 1] ?? '');
  return { path, table, foreign: unique(foreign) };
}

function byHand(table: string[]): string {
  return `Set config_path = "${DEFAULT_FOLDER}" under [${dotted(table)}] there, and restart containerd.`;
}

function tableToEdit({ version, file = '', effective = [] }: Found): string[] {
  const format = lineAt(tomlLines(file), ['version']);
  // containerd 2.1 ignores the short names of version 1, and takes the newest ones there.
  const ignoresShortNames = Number(format?.value ?? 1) < 2 && !isOlder(version ?? '1', '2');
  const takesNewest = ignoresShortNames || (!format && withoutOwnBlock(file).length === 0);
  return registryTable(takesNewest ? lineAt(effective, ['version']) : format);
}

function refusal(cause: string, remedy: string): Refusal {
  return { obstacle: { cause, remedy } };
}

/** The lines below the registry's table, with paths that start there. */
function ofRegistry(lines: TomlLine[]): TomlLine[] {
  const table = registryTable(lineAt(lines, ['version']));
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
  const parts = partsOf(output);
  const partOf = (kind: string): Partial<Part> => parts.find((part) => part.kind === kind) ?? {};
  const effective = partOf('effective').body;
  return {
    version: /\sv?(\d+(?:\.\d+)+)/.exec(partOf('version').body ?? '')?.[1],
    path: partOf('file').path ?? partOf('missing').path ?? DEFAULT_CONFIG,
    file: partOf('file').body,
    effective: effective === undefined ? undefined : tomlLines(effective),
    error: partOf('error').body?.trim(),
    imports: parts.flatMap(({ kind, path, body }) =>
      kind === 'import' ? { path, file: body, lines: tomlLines(body) } : [],
    ),
  };
}
