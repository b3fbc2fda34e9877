// Ansible's commands take a folder, and merge the inventories in it.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../document/shape.ts';
import { readSource } from '../../document/text-file.ts';
import { attempt, type Problem } from '../../errors.ts';
import { recognise } from '../../inventory/formats.ts';
import { isFolder, namesIn } from './vars-folders.ts';

const USUAL_NAMES = ['hosts', 'inventory'].flatMap((name) => ['.yaml', '.yml', '.ini', ''].map((end) => name + end));
const IGNORED = /^(group_vars|host_vars|vars_plugins)$|\.(pyc|pyo|swp|bak|rpm|md|txt|rst|orig|cfg|retry)$/;

export interface InventoryFolder {
  path: string;
  /** The file that tells the format. */
  main: string;
  /** In the order in which Ansible reads them. */
  files: string[];
  notes: Problem[];
}

/** Undefined for a file, and for a folder that holds no inventory. */
export function inventoryFolder(path: string): InventoryFolder | undefined {
  if (!isFolder(path)) return undefined;
  const usual = USUAL_NAMES.map((name) => join(path, name)).filter((file) => attempt(() => statSync(file).isFile()));
  // The other files of a whole project are playbooks, and inventories of other clusters.
  const isProject = ['ansible.cfg', 'roles'].some((name) => existsSync(join(path, name)));
  const all = isProject ? usual : filesIn(path);
  const kinds = new Map(all.map((file) => [file, kindOf(file, usual.includes(file))]));
  const main = [...usual, ...all].find((file) => kinds.get(file) === 'hosts') ?? usual[0];
  if (main === undefined) return undefined;
  const notes = all
    .filter((file) => kinds.get(file) === 'other')
    .map((file) => ({
      place: file,
      message: 'not carried over: this is no INI or YAML inventory',
      remedy: 'If Ansible gets hosts or groups from it, import the output of `ansible-inventory --list`.',
    }));
  return { path, main, files: all.filter((file) => ['hosts', 'variables'].includes(kinds.get(file) ?? '')), notes };
}

function filesIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => !IGNORED.test(name))
    .map((name) => join(folder, name))
    .flatMap((path) => (isFolder(path) ? filesIn(path) : attempt(() => statSync(path).isFile()) ? [path] : []));
}

// An empty file may be the one that this import is being written to.
function kindOf(file: string, hasUsualName: boolean): 'hosts' | 'variables' | 'empty' | 'other' {
  const text = attempt(() => readSource(file));
  if (text === undefined || text.startsWith('#!')) return 'other';
  if (!/^\s*[^\s#;]/m.test(text)) return 'empty';
  const { format, documents } = recognise(text, file);
  const top = documents[0]?.value;
  // One word alone would pass for a host, and kubespray keeps its passwords in such files.
  if (format?.id === 'ansible')
    return hasUsualName || /^\s*\[|[=:]\s|\s\w+=|\S\s*\n\s*\S|\{/m.test(text) ? 'hosts' : 'other';
  const setsVariables = (group: unknown): boolean => isRecord(group) && isRecord(group.vars);
  return isRecord(top) && Object.values(top).some(setsVariables) ? 'variables' : 'other';
}
