// What the roles of a run hold that cannot work, whether or not a node reaches it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { textsIn } from '../../../document/ansible-values.ts';
import { readLines } from '../../../document/text-file.ts';
import { attempt, InputError, type Problem } from '../../../errors.ts';
import { isTemplate } from '../../template/jinja.ts';
import { unknownNames } from '../../template/unknown-names.ts';
import { flatten, type Item, isBlock } from '../model.ts';
import type { AnsibleFiles } from './files.ts';
import { filesAt, isFolder } from './variable-files.ts';

const CONDITIONS = ['when', 'changed_when', 'failed_when', 'until', 'that'];

/** Reads the task files that only an include leads to. Returns what keeps some from being read. */
export function readAllTasks(files: AnsibleFiles, top: Item[]): Problem[] {
  const problems: Problem[] = [];
  const tolerantly = (read: () => unknown): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  };
  const seen = new Set<unknown>();
  for (let count = -1; count < seen.size; ) {
    count = seen.size;
    for (const folder of [...files.roles.folders].filter((one) => !seen.has(one) && isFolder(join(one, 'tasks')))) {
      seen.add(folder);
      for (const file of filesAt(join(folder, 'tasks'))) tolerantly(() => files.tasksIn(file, folder));
    }
    for (const item of allItems(files, top).filter((one) => !seen.has(one))) {
      seen.add(item);
      if (isBlock(item) || !item.module.name.startsWith('include_')) continue;
      const [file, name] = ['file', 'name']
        .map((key) => item.args.get(key)?.value)
        .map((value) => (typeof value === 'string' && !isTemplate(value) ? value : undefined));
      if (item.module.name === 'include_role' && name)
        tolerantly(() => files.include({ include: 'role', name, options: {} }, item, undefined));
      if (item.module.name === 'include_tasks' && file && !item.origin.role)
        tolerantly(() => files.include({ include: 'tasks', file }, item, undefined));
    }
  }
  return problems;
}

export function allItems(files: AnsibleFiles, top: Item[]): Item[] {
  return [...new Set(flatten([...top, ...[...files.taskFiles.values()].flat()]))];
}

export function unsupportedIn(files: AnsibleFiles, top: Item[]): Problem[] {
  const unreadable = readAllTasks(files, top);
  const ofSteps = allItems(files, top).flatMap((item) => {
    const given = [
      ...Object.entries(item.data).map(([key, value]) => ({ key, value, path: [...item.path, key] })),
      ...(isBlock(item) ? [] : [...item.args].map(([key, argument]) => ({ key, ...argument }))),
    ];
    const inTemplates = given.flatMap(({ key, value, path }) =>
      textsIn(value).flatMap((text) =>
        faultsIn(CONDITIONS.includes(key) && !isTemplate(text) ? `{{ ${text} }}` : text, () =>
          item.origin.placeOf(path),
        ),
      ),
    );
    return [
      ...(item.problems ?? []),
      ...(isBlock(item) ? [] : (item.strays ?? []).map(({ problem }) => problem)),
      ...inTemplates,
    ];
  });
  return [...unreadable, ...ofSteps, ...[...files.roles.folders].flatMap(inTemplateFiles)];
}

function inTemplateFiles(role: string): Problem[] {
  const folder = join(role, 'templates');
  const names = attempt(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return names.flatMap((name) =>
    faultsIn(attempt(() => readLines(join(folder, name))) ?? '', (line) => `${join(folder, name)}:${line}`),
  );
}

// A text that is no valid template may well be meant as it is, or for other delimiters.
function faultsIn(text: string, place: (line: number) => string): Problem[] {
  const found = isTemplate(text) ? attempt(() => unknownNames(text, { dialect: 'ansible' })) : [];
  return (found ?? []).map(({ line, message, remedy }) => ({ place: place(line), message, remedy }));
}
