// What a node has for CRI-O and Podman already. Both pull with one library, and so read the same files.
import { defineFact, field, probe, type Static, shellScript } from '../../lib/task-api.ts';
import { lineAt, partsOf, type TomlLine, tomlLines } from './toml-lines.ts';

const { flag, list, object, optional, text } = field;

export const DROP_IN = '/etc/containers/registries.conf.d/90-provision.conf';

const schema = object({
  /** Root's. */
  home: text(),
  /** The [[registry]] tables of other files, in the order in which they are read. */
  registries: list(object({ prefix: text(), path: text(), isBlocked: flag() })),
  /** CRI-O's global_auth_file, and the file that sets it. */
  crioLogins: optional(object({ file: text(), setIn: text() })),
});
export type ContainersConfig = Static<typeof schema>;

export const containersConfig = defineFact({
  name: 'containers',
  schema,
  probe: probe(shellScript('tasks/registry-mirror/shell/read-containers.sh'), readContainersConfig),
  assume: () => ({ home: '/root', registries: [] }),
});

export function readContainersConfig(output: string): ContainersConfig {
  const parts = partsOf(output);
  const crioLogins = parts
    .filter(({ kind }) => kind === 'crio')
    .map(({ path, body }) => ({
      setIn: path,
      file: lineAt(tomlLines(body), ['crio', 'image', 'global_auth_file'])?.value,
    }))
    .findLast(({ file }) => file !== undefined);
  return {
    home: parts.find(({ kind }) => kind === 'home')?.path ?? '/root',
    registries: parts
      .filter(({ kind, path }) => kind === 'registries' && path !== DROP_IN)
      .flatMap(({ path, body }) => registriesIn(tomlLines(body)).map((registry) => ({ ...registry, path }))),
    crioLogins: crioLogins?.file ? { file: crioLogins.file, setIn: crioLogins.setIn } : undefined,
  };
}

function registriesIn(lines: TomlLine[]): { prefix: string; isBlocked: boolean }[] {
  const tables: TomlLine[][] = [];
  for (const line of lines.filter(({ table }) => table.join() === 'registry')) {
    if (line.value === undefined) tables.push([]);
    else tables.at(-1)?.push(line);
  }
  return tables.map((table) => {
    const valueOf = (key: string): string => lineAt(table, ['registry', key])?.value ?? '';
    return { prefix: valueOf('prefix') || valueOf('location'), isBlocked: valueOf('blocked') === 'true' };
  });
}
