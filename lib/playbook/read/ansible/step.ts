// One of Ansible's tasks. What is wrong with it is kept with it, since a node may never reach it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isMapping } from '../../../document/ansible-values.ts';
import type { Path } from '../../../document/shape.ts';
import type { Problem } from '../../../errors.ts';
import { suggest } from '../../../suggest.ts';
import { ansibleModuleCalled, ansibleModuleNames } from '../../modules/ansible/index.ts';
import { defineModule, type Module } from '../../modules/module.ts';
import { isTemplate } from '../../template/jinja.ts';
import { paramCalled, splitArguments } from '../arguments.ts';
import type { Argument, Origin, Statement, Step } from '../model.ts';
import { isKeyword, OF_TASKS, readKeywords } from './keywords.ts';

export function readStep(typed: Record<string, unknown>, origin: Origin, path: Path, warnings: Problem[]): Step {
  const others = Object.keys(typed).filter((key) => !isKeyword(key, OF_TASKS));
  const key = others.find((one) => /^(local_)?action$/.test(one) || ansibleModuleCalled(one)) ?? others[0] ?? '';
  const { [key]: given, args: more, ...rest } = typed;
  const keywords = key === 'local_action' ? { delegate_to: 'localhost', ...rest } : rest;
  const statement = readKeywords(keywords, OF_TASKS, { origin, path }, warnings);
  const [name, body] = /^(local_)?action$/.test(key) ? splitAction(given) : [key, given];
  const modulePath = key ? [...path, key] : path;
  const module = ansibleModuleCalled(name);
  if (!module) {
    const problem = { place: origin.placeOf(modulePath), ...whyUnknown(name, origin) };
    const standIn = defineModule({ name, params: {}, build: () => ({ result: {} }) });
    const problems = [problem, ...(statement.problems ?? [])];
    return { ...statement, module: standIn, args: new Map(), modulePath, validate: undefined, problems };
  }
  return stepOf(module, statement, [
    { value: more, path: [...path, 'args'] },
    { value: body, path: modulePath },
  ]);
}

/** The later bodies win. */
export function stepOf(module: Module, statement: Statement, bodies: Argument[]): Step {
  const { origin } = statement;
  const step: Step = {
    ...statement,
    module,
    args: new Map(),
    modulePath: bodies.at(-1)?.path ?? [],
    validate: undefined,
  };
  const problems = [...(statement.problems ?? [])];
  for (const [index, { value: body, path }] of bodies.entries()) {
    const isWhole = typeof body === 'string' && index < bodies.length - 1;
    const given = typeof body === 'string' && !isWhole ? splitArguments(module, body) : (body ?? {});
    for (const [typed, value] of isMapping(given) ? Object.entries(given) : [['', given] as const]) {
      const argument = { value, path: isMapping(body) ? [...path, typed] : path };
      const name = paramCalled(module, typed) ?? (module.isOpen && typed ? typed : undefined);
      const isLater = typeof value === 'string' && isTemplate(value);
      if (name !== undefined) step.args.set(name, argument);
      else if (typed === 'validate') step.validate = argument;
      else if (typed === '' && isLater) (step.moreArgs ??= []).push(argument);
      else if (typed === '' && module.shorthand) step.args.set(module.shorthand, argument);
      else {
        const problem = { place: origin.placeOf(argument.path), ...whyStray(module, typed) };
        if (isLater) (step.strays ??= []).push({ ...argument, problem });
        else problems.push(problem);
      }
    }
  }
  return { ...step, problems: problems.length > 0 ? problems : undefined };
}

function splitAction(action: unknown): [string, unknown] {
  if (!isMapping(action)) return (/^\s*(\S*)\s*(.*)$/s.exec(String(action))?.slice(1) ?? []) as [string, string];
  const { module, args, ...rest } = action;
  return [String(module), { ...rest, ...(isMapping(args) && args) }];
}

function whyUnknown(name: string, { folder }: Origin): Omit<Problem, 'place'> {
  if (name === '') return { message: 'this step does nothing', remedy: 'Name a module.' };
  const instead = 'Do its work with `command` or `shell`, or leave it out with --skip-tags.';
  if (['library', '../library'].some((library) => existsSync(join(folder, library, `${name}.py`))))
    return { message: `${name} is a module written in Python, and provision runs no Python`, remedy: instead };
  const hint = suggest(name.replace(/^.*\./, ''), ansibleModuleNames());
  return {
    message: `the module ${name} is not supported`,
    remedy: hint?.startsWith('Did') ? `${hint} ${instead}` : instead,
  };
}

function whyStray(module: Module, key: string): Omit<Problem, 'place'> {
  if (key === '') return { message: `${module.name} takes a mapping, or key=value pairs` };
  return { message: `${module.name} does not take "${key}" here`, remedy: suggest(key, Object.keys(module.params)) };
}
