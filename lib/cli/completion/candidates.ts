import type { Command, Option } from 'commander';
import { unique } from '../../collections.ts';
import { attempt } from '../../errors.ts';

type Candidate = [word: string, description?: string];

/**
 * What the shells' scripts offer for the last of these words, as lines of `WORD<tab>DESCRIPTION`.
 * None means a file name.
 */
export async function completions(program: Command, words: string[]): Promise<string> {
  const typed = words.at(-1) ?? '';
  return (await candidates(program, words.slice(0, -1), typed))
    .filter(([word]) => word.startsWith(typed) && !/[\s\p{Cc}]/u.test(word))
    .map(([word, description]) => `${word}${description ? `\t${description}` : ''}\n`)
    .join('');
}

async function candidates(program: Command, [name, ...before]: string[], typed: string): Promise<Candidate[]> {
  if (name === undefined || name === 'help')
    return typed.startsWith('-') ? flagsOf(program) : program.commands.map((each) => [each.name(), each.description()]);
  const command = program.commands.find((each) => each.name() === name);
  if (!command || before.includes('--')) return [];
  const withValue = (word: string | undefined): Option | undefined =>
    command.options.find(({ short, long, required }) => required && word !== undefined && [short, long].includes(word));
  const operands = before.filter((word, index) => !word.startsWith('-') && !withValue(before[index - 1]));
  const slots = command.registeredArguments;
  const flagged = before.filter((_, index) => withValue(before[index - 1])?.long === '--inventory');
  const positional = operands[slots.findIndex((slot) => slot.name() === 'inventory')];
  const inventory =
    flagged.length > 0 ? flagged : [positional ?? (process.env.PROVISION_INVENTORY || 'inventory.yaml')];

  const [, joinedFlag] = /^(--[\w-]+)=/.exec(typed) ?? [];
  const option = withValue(before.at(-1)) ?? withValue(joinedFlag);
  if (option?.long === '--hosts') {
    const [start = ''] = /^(--hosts=)?(.*[,&!])?/.exec(typed) ?? [];
    return (await selectorsOf(inventory)).map((word) => [start + word]);
  }
  if (option) return option.argChoices?.map((choice) => [choice]) ?? [];
  if (typed.startsWith('-')) return flagsOf(command);

  const slot = slots[operands.length] ?? slots.find(({ variadic }) => variadic);
  if (!slot) return flagsOf(command);
  if (slot.name() === 'node') return (await namesIn(inventory))?.nodes.map((node) => [String(node.name)]) ?? [];
  if (name === 'task') return (await import('../../../tasks/index.ts')).TASKS.map((task) => [task.name, task.summary]);
  return slot.argChoices?.map((choice) => [choice]) ?? [];
}

function flagsOf(command: Command): Candidate[] {
  return command
    .createHelp()
    .visibleOptions(command)
    .flatMap(({ long, description }): Candidate[] => (long ? [[long, description]] : []));
}

async function selectorsOf(inventory: string[]): Promise<string[]> {
  const { nodes = [], groups = [] } = (await namesIn(inventory)) ?? {};
  const words = nodes.flatMap(({ name, roles, labels }) => [
    name,
    roles,
    Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`),
  ]);
  return unique(['all', ...groups, ...words.flat().filter((word) => typeof word === 'string')]);
}

/** Read without validation: an inventory that is being edited still gives names, and none of its code runs. */
async function namesIn(
  inventory: string[],
): Promise<{ nodes: Record<string, unknown>[]; groups: string[] } | undefined> {
  const { peekAt, readInventoryFiles } = await import('../../inventory/files.ts');
  const { resolveUserPath } = await import('../../paths.ts');
  return attempt(() => {
    const files = readInventoryFiles(inventory.map((file) => resolveUserPath(file, '.')));
    const shape = {
      properties: { nodes: { type: 'array', mergesByName: true } },
      type: 'object',
      foreign: true,
    } as const;
    const { nodes, groups } = Object(peekAt(files, shape).value);
    return {
      nodes: (nodes as Record<string, unknown>[]).filter((node) => node?.name),
      groups: Object.keys(groups ?? {}),
    };
  });
}
