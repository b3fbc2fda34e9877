import type { Findings } from '../../document/document.ts';
import type { Path } from '../../document/shape.ts';
import type { Entry } from './playbook.ts';
import { STEP_KEYS } from './schema.ts';
import { suggest } from '../../suggest.ts';
import { expectation } from '../../document/shape.ts';
import { checkSyntax, isTemplate, TemplateError } from '../template/jinja.ts';
import type { Module } from '../modules/module.ts';
import { MODULES } from '../modules/index.ts';
import { type Param, readParam } from '../modules/params.ts';

export interface Argument {
  value: unknown;
  path: Path;
}

/** A step whose keys are known, and whose values are valid as far as they are no templates. */
export interface Step extends Omit<Entry, 'module'> {
  module: Module;
  /** By the module's own name for each key. */
  args: Map<string, Argument>;
  modulePath: Path;
  validate: Argument | undefined;
}

const NO_SUCH_KEY: Record<string, string> = {
  args: 'Give the command as a mapping: { cmd: ..., chdir: ..., creates: ... }.',
  register: 'Steps are planned before any runs, so none sees the output of another. Use `creates`, `unless` or a fact.',
  changed_when: 'A command counts as a change whenever it runs: give it `creates` or `unless`.',
  failed_when: 'Let the command exit with 0 where it has not failed.',
  ignore_errors: 'Let the command exit with 0 where it has not failed.',
  delegate_to: 'Put the step in a play for that node.',
  import_tasks: 'Make those steps a playbook, and use `import_playbook`.',
  include_tasks: 'Make those steps a playbook, and use `import_playbook`.',
  set_fact: 'Use `vars`: a variable may be a template.',
  debug: '`provision render` shows what templates give, and `provision facts` what they know.',
  become_user: 'Every step runs as root: use `runuser -u USER --` in the command.',
};

/** Reports what is wrong with a step, and then returns nothing. */
export function parseStep(entry: Entry, findings: Findings): Step | undefined {
  let isValid = true;
  const error: Findings['error'] = (...args) => {
    isValid = false;
    findings.error(...args);
  };
  const { data, path } = entry;
  const keys = Object.keys(data).filter((key) => !STEP_KEYS.includes(key));
  const [key, rival] = keys.filter(moduleCalled);
  for (const unknown of keys.filter((other) => !moduleCalled(other))) {
    const candidates = key ? STEP_KEYS : [...MODULES.map(({ name }) => name), ...STEP_KEYS];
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
    const name = paramCalled(module, typed);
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
  checkTemplates(conditionsOf(data.when), [...path, 'when'], error);
  for (const other of ['name', 'loop', 'with_items']) checkTemplates(data[other], [...path, other], error);
  return isValid ? { ...entry, module, args, modulePath, validate } : undefined;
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
  const isOldStyle = typeof body === 'string' && module.name !== 'command' && /^\w+=[^=]/.test(body);
  const [, inline] =
    /(?:^|\s)(chdir|creates|removes|executable)=/.exec(
      module.name === 'command' && typeof body === 'string' ? body : '',
    ) ?? [];
  if (inline) {
    error(path, `"${inline}=" would become an argument of the command`, NO_SUCH_KEY.args);
    return undefined;
  }
  if (module.shorthand && !isOldStyle) return [[module.shorthand, { value: body, path }]];
  const isGroup = module.name === 'block' && Array.isArray(body);
  error(
    path,
    `expected a mapping with the keys ${Object.keys(module.params).join(', ')}`,
    isGroup ? '`block` is a block of lines in a file. Steps are grouped by plays.' : 'Write { key: value, ... }.',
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
  return MODULES.find(({ name, aliases = [] }) => name === word || aliases.includes(word));
}

function paramCalled({ params }: Module, typed: string): string | undefined {
  return Object.keys(params).find((name) => name === typed || (params[name] as Param).otherNames?.includes(typed));
}
