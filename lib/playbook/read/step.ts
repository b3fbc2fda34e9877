import { isMapping } from '../../document/ansible-values.ts';
import type { Findings } from '../../document/document.ts';
import { expectation, type Path } from '../../document/shape.ts';
import { suggest } from '../../suggest.ts';
import { ansibleModuleCalled, ansibleModuleNames } from '../modules/ansible/index.ts';
import { MODULES } from '../modules/index.ts';
import type { Module } from '../modules/module.ts';
import { type Param, readParam } from '../modules/params.ts';
import { checkSyntax, isTemplate, TemplateError } from '../template/jinja.ts';
import type { AnsibleFiles } from './ansible/files.ts';
import { paramCalled } from './arguments.ts';
import { withLists } from './keywords.ts';
import type { Argument, Item, Keywords, Step } from './model.ts';
import type { OwnPlay } from './playbook.ts';
import { STEP_KEYS } from './schema.ts';

interface Typed {
  data: Keywords;
  path: Path;
}

const BLOCK_KEYS = [
  'name',
  'when',
  'tags',
  'vars',
  'notify',
  'sensitive',
  'no_log',
  'become',
  'ignore_errors',
  'run_once',
  'delegate_to',
];
const NO_SUCH_KEY: Record<string, string> = {
  args: 'Give the command as a mapping: { cmd: ..., chdir: ..., creates: ... }.',
  import_tasks: 'Make those steps a role, or a playbook for `import_playbook`.',
  include_tasks: 'Make those steps a role, or a playbook for `import_playbook`.',
  become_user: 'Every step runs as root: use `runuser -u USER --` in the command.',
};

/** A step, a block of steps, or the import of a role. */
export function parseItem({ data, path }: Typed, play: OwnPlay, files: AnsibleFiles): Item | undefined {
  const {
    origin,
    playbook: { findings },
  } = play;
  if (Object.keys(data).some((key) => /^(ansible\.builtin\.)?import_role$/.test(key)))
    return files.item(data, origin, path);
  if (!Array.isArray(data.block)) return parseStep({ data, path }, play);
  const { block, rescue, always, ...keywords } = data;
  for (const key of Object.keys(keywords).filter((one) => !BLOCK_KEYS.includes(one)))
    findings.error([...path, key], 'a block of steps cannot have this key', suggest(key, BLOCK_KEYS));
  const itemsOf = (key: string, list: unknown = []): Item[] =>
    [list].flat().flatMap((typed, index) => {
      const at = [...path, key, index];
      if (isMapping(typed) && !('task' in typed))
        return parseItem({ data: withLists(typed), path: at }, play, files) ?? [];
      findings.error(at, 'expected a step', 'A task cannot stand in a block.');
      return [];
    });
  return {
    origin,
    path,
    data: keywords,
    steps: itemsOf('block', block),
    rescue: itemsOf('rescue', rescue),
    always: itemsOf('always', always),
  };
}

/** Reports what is wrong with a step, and then returns nothing. */
export function parseStep({ data, path }: Typed, { origin, playbook: { findings } }: OwnPlay): Step | undefined {
  let isValid = true;
  const error: Findings['error'] = (...args) => {
    isValid = false;
    findings.error(...args);
  };
  const keys = Object.keys(data).filter((key) => !STEP_KEYS.includes(key));
  const [key, rival] = keys.filter(moduleCalled);
  for (const unknown of keys.filter((other) => !moduleCalled(other))) {
    const candidates = key ? STEP_KEYS : [...MODULES.map(({ name }) => name), ...STEP_KEYS, ...ansibleModuleNames()];
    const isParam = key && paramCalled(moduleCalled(key) as Module, unknown);
    const remedy = Object.hasOwn(NO_SUCH_KEY, unknown) ? NO_SUCH_KEY[unknown] : suggest(unknown, candidates);
    error([...path, unknown], 'unknown key', isParam ? `Indent it under "${key}".` : remedy);
  }
  if (rival)
    error([...path, rival], `a step does one thing, and this one has "${key}" already`, 'Start a new step with "- ".');
  if (keys.length === 0)
    error(path, 'this step does nothing', `Add one of: ${MODULES.map(({ name }) => name).join(', ')}.`);
  const module = key && moduleCalled(key);
  if (!module) return undefined;

  const modulePath = [...path, key];
  const given = argumentsOf(module, data[key], modulePath, error);
  const args = new Map<string, Argument>();
  let validate =
    data.validate === undefined ? undefined : { value: data.validate as unknown, path: [...path, 'validate'] };
  for (const [typed, argument] of given ?? []) {
    const name = paramCalled(module, typed) ?? (module.isOpen ? typed : undefined);
    if (typed === 'validate') validate = argument;
    else if (!name)
      error(
        argument.path,
        'unknown key',
        STEP_KEYS.includes(typed)
          ? `Put it beside "${key}", not under it.`
          : suggest(typed, Object.keys(module.params)),
      );
    else if (args.has(name))
      error(argument.path, `this is another word for "${name}", which is given already`, 'Keep one of the two.');
    else args.set(name, argument);
  }
  const hasUnknownKeys = !isValid;
  for (const [name, param] of Object.entries<Param>(module.params)) {
    const argument = args.get(name);
    if (!argument && param.isRequired && !hasUnknownKeys)
      error([...modulePath, name], `missing; expected ${expectation(param)}`);
    if (!argument) continue;
    const templates = param.isCondition ? conditionsOf(argument.value) : argument.value;
    if (checkTemplates(templates, argument.path, error) || param.isCondition) continue;
    const read = readParam(param, argument.value, Boolean(data.sensitive ?? data.no_log));
    if ('message' in read) error(argument.path, read.message, read.remedy);
  }
  for (const other of ['when', 'changed_when', 'failed_when', 'until'])
    checkTemplates(conditionsOf(data[other]), [...path, other], error);
  for (const other of ['name', 'loop', 'with_items']) checkTemplates(data[other], [...path, other], error);
  return isValid ? { origin, path, data, module, args, modulePath, validate } : undefined;
}

function argumentsOf(
  module: Module,
  body: unknown,
  path: Path,
  error: Findings['error'],
): [string, Argument][] | undefined {
  if (body === null) return [];
  if (typeof body === 'object' && !Array.isArray(body))
    return Object.entries(body as object).map(([key, value]) => [key, { value, path: [...path, key] }]);
  const isOldStyle =
    typeof body === 'string' && module.name !== 'command' && !module.inlineKeys && /^\w+=[^=]/.test(body);
  const [, inline] =
    /(?:^|\s)(chdir|creates|removes|executable)=/.exec(
      module.name === 'command' && typeof body === 'string' ? body : '',
    ) ?? [];
  if (inline) {
    error(path, `"${inline}=" would become an argument of the command`, NO_SUCH_KEY.args);
    return undefined;
  }
  if (module.shorthand && !isOldStyle) return [[module.shorthand, { value: body, path }]];
  error(
    path,
    `expected a mapping with the keys ${Object.keys(module.params).join(', ')}`,
    'Write { key: value, ... }.',
  );
  return undefined;
}

/** Returns whether there was any template. */
function checkTemplates(value: unknown, path: Path, error: Findings['error']): boolean {
  if (typeof value === 'object' && value !== null)
    return Object.values(value).filter((item) => checkTemplates(item, path, error)).length > 0;
  if (typeof value !== 'string' || !isTemplate(value)) return false;
  try {
    checkSyntax(value);
  } catch (cause) {
    if (!(cause instanceof TemplateError)) throw cause;
    error(
      path,
      cause.message,
      'Templates are Jinja. Put text that only looks like one between {% raw %} and {% endraw %}.',
    );
  }
  return true;
}

function conditionsOf(value: unknown): unknown[] {
  return [value]
    .flat()
    .map((condition) =>
      typeof condition === 'string' && !condition.startsWith('{{') ? `{{ ${condition} }}` : condition,
    );
}

function moduleCalled(typed: string): Module | undefined {
  const word = typed.replace(/^(ansible\.(builtin|posix)|community\.general)\./, '').replaceAll('_', '-');
  const own = MODULES.find(({ name, aliases = [] }) => name === word || aliases.includes(word));
  // A file of steps would not say which dialect it is in.
  return own ?? (word === 'include-tasks' ? undefined : ansibleModuleCalled(typed));
}
