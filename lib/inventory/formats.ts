// Tells other tools' files apart, so that one given as an inventory is named for what it is. lib/import converts them.
import { parseAnsibleYaml } from '../document/ansible-yaml.ts';
import { type Parsed, parseYamlStream } from '../document/parse.ts';
import { isRecord } from '../document/shape.ts';
import { isVaulted } from '../document/vault.ts';
import { attempt, InputError } from '../errors.ts';

export interface Format {
  id: 'kubemarine' | 'furyctl' | 'k0sctl' | 'routes' | 'ansible';
  /** Completes "this is ...". */
  name: string;
  /** It names no nodes, so its sections are added to an inventory. */
  isFragment?: true;
  /** Sees the file's YAML documents as plain data, all values as text; none when the file is not YAML. */
  recognises(documents: unknown[], text: string): boolean;
}

/** The first that recognises a file converts it. */
export const FORMATS: Format[] = [
  {
    id: 'kubemarine',
    name: 'a Kubemarine cluster.yaml',
    recognises: ([top]) =>
      isRecord(top) &&
      'nodes' in top &&
      ('cluster_name' in top || [top.nodes].flat().some((node) => isRecord(node) && 'internal_address' in node)),
  },
  {
    id: 'furyctl',
    name: 'a furyctl.yaml',
    recognises: ([top]) => hasApiGroup(top, 'kfd.sighup.io'),
  },
  {
    id: 'k0sctl',
    name: 'a k0sctl.yaml',
    recognises: (documents) => documents.some((top) => hasApiGroup(top, 'k0sctl.k0sproject.io')),
  },
  {
    id: 'routes',
    name: 'a file of Route manifests',
    isFragment: true,
    recognises: (documents) => documents.some(holdsRoute),
  },
  {
    id: 'ansible',
    name: 'an Ansible inventory',
    recognises: ([top], text) => isAnsibleYaml(top) || isAnsibleIni(text),
  },
];

/** `syntaxError` says why the text is not YAML. */
export function recognise(text: string, file: string): { format?: Format; documents: Parsed[]; syntaxError?: Error } {
  let documents: Parsed[] = [];
  let syntaxError: InputError | undefined;
  try {
    documents = parseYamlStream(text, file, { foreign: true });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    syntaxError = error;
  }
  const data = documents.map(({ value }) => value);
  // Ansible takes some YAML that other tools refuse.
  if (syntaxError && !isVaulted(text) && isAnsibleYaml(attempt(() => parseAnsibleYaml(text, file).value)))
    return { format: FORMATS.find(({ id }) => id === 'ansible'), documents };
  return { format: FORMATS.find((format) => format.recognises(data, text)), documents, syntaxError };
}

export function hasApiGroup(top: unknown, group: string): boolean {
  return isRecord(top) && typeof top.apiVersion === 'string' && top.apiVersion.includes(`${group}/`);
}

function holdsRoute(top: unknown): boolean {
  return (
    isRecord(top) &&
    (/^Route(List)?$/.test(String(top.kind)) || (Array.isArray(top.items) && top.items.some(holdsRoute)))
  );
}

function isAnsibleYaml(top: unknown): boolean {
  if (!isRecord(top) || Array.isArray(top.nodes)) return false;
  const hasMembers = (group: unknown): boolean =>
    isRecord(group) && [group.hosts, group.children].some((members) => members && typeof members === 'object');
  // An inventory's base need have no nodes, and may well have a variable called "hosts".
  return Object.entries(top).some(([key, group]) => !/^(vars|groups|secretVars)$/.test(key) && hasMembers(group));
}

/** Its first line is a section, a host with variables, or a bare host that is no plain word or has a section after it. */
export function isAnsibleIni(text: string): boolean {
  const first = /^[^\S\r\n]*([^\s#;].*)/m.exec(text)?.[1]?.trim() ?? '';
  const [host = '', second = '#'] = first.split(/\s+/, 2);
  if (/^\[[\w.-]+(:\w+)?\]$/.test(host)) return true;
  if (!/^[\w[][\w.:[\]-]*$/.test(host) || host.endsWith(':')) return false;
  return /^\w+=/.test(second) || (second.startsWith('#') && (/[.[\d]/.test(host) || /^[ \t]*\[\w.*\]/m.test(text)));
}
