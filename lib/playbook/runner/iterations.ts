import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  causeOf,
  InputError,
  type NodeContext,
  type Path,
  quote,
  remember,
  resolveUserPath,
  type SourcePlay,
  type Validation,
} from '../../task-api.ts';
import type { Built, StepContext } from '../modules/module.ts';
import type { Params, Values } from '../modules/params.ts';
import { mismatch, type Step } from '../read/step.ts';
import type { Scope } from '../template/scope.ts';

export interface Setting {
  play: SourcePlay;
  task: NodeContext<unknown>;
  /** The files that steps have read, by what they were read for. */
  sources: Map<string, unknown>;
}

/** One round of a step: its values are rendered and valid. */
export interface Iteration {
  values: Values<Params>;
  context: StepContext;
}

/** The rounds of a step that run on a node: one for each item of its loop for which its conditions hold. */
export function iterationsOf(step: Step, outer: Scope, setting: Setting): Iteration[] {
  const placeOf = (path: Path) => () => setting.play.playbook.findings.placeOf(path);
  const holds = (scope: Scope): boolean =>
    (step.data.when ?? []).every((condition) => scope.holds(condition, placeOf([...step.path, 'when'])));
  const key = 'with_items' in step.data ? 'with_items' : 'loop';
  if (!(key in step.data)) return holds(outer) ? [iterationOf(step, outer, setting)] : [];

  // `when: names is defined` may be what keeps `loop: "{{ names }}"` from failing.
  if (!step.data.when?.some((condition) => /\bitem\b/.test(condition)) && !holds(outer)) return [];
  const items = outer.render(step.data[key], placeOf([...step.path, key]));
  if (!Array.isArray(items)) {
    const remedy = 'Write [a, b], or "{{ name }}" for a variable. `| dict2items` makes a list of a mapping.';
    throw new InputError({ place: placeOf([...step.path, key])(), message: 'expected a list', remedy });
  }
  const scopes = (key === 'loop' ? items : items.flat()).map((item) => outer.withItem(item));
  return scopes.filter(holds).map((scope) => iterationOf(step, scope, setting));
}

function iterationOf(step: Step, scope: Scope, { play: { playbook }, task, sources }: Setting): Iteration {
  const { kind, args, data } = step;
  const placeOf = (key?: string): string => playbook.findings.placeOf(args.get(key ?? '')?.path ?? step.kindPath);
  const refuse: StepContext['refuse'] = (key, message, remedy) => {
    throw new InputError({ place: placeOf(key), message, remedy });
  };
  const isSensitive = (): boolean => (data.sensitive ?? data.no_log ?? false) || scope.hasReadSecret;
  const name = scope.render(data.name, () => playbook.findings.placeOf([...step.path, 'name']));
  const shownName = isSensitive() || typeof name !== 'string' ? data.name : name;
  const values = [...args].map(([key, { value }]) => {
    const param = kind.params[key] as Params[string];
    const rendered = param.isCondition ? value : scope.render(value, () => placeOf(key));
    return [key, param.parse(rendered) ?? refuse(key, mismatch(param, rendered, isSensitive()))];
  });
  const source: StepContext['source'] = (key, typed, subfolder, read) =>
    remember(sources, JSON.stringify([playbook.folder, subfolder, typed]), () => {
      const beside = resolveUserPath(typed, playbook.folder);
      const file = [resolveUserPath(typed, join(playbook.folder, subfolder)), beside].find(existsSync) ?? beside;
      try {
        return read(file);
      } catch (error) {
        return refuse(
          key,
          `cannot read ${file}: ${causeOf(error)}`,
          `A path starts at the playbook's folder, or at ${subfolder}/ in it.`,
        );
      }
    }) as never;
  return {
    values: Object.fromEntries(values),
    context: { task, scope, playbook, name: shownName, isSensitive, placeOf, refuse, source },
  };
}

export function validationOf(
  { validate }: Step,
  { validates: path }: Built,
  context: StepContext,
  { play }: Setting,
): Validation[] {
  if (!validate) return [];
  const place = (): string => play.playbook.findings.placeOf(validate.path);
  const command = context.scope.render(validate.value, place);
  if (path === undefined)
    throw new InputError({
      place: place(),
      message: 'this step writes no file to validate',
      remedy: 'Use an `assert` step.',
    });
  if (typeof command !== 'string' || !command.includes('%s'))
    throw new InputError({
      place: place(),
      message: 'expected a command with %s for the file',
      remedy: 'For example: visudo -cf %s',
    });
  const script = `file=$(staged ${quote(path)})\n${command.replaceAll(/(["']?)%s\1/g, '"$$file"')}`;
  return [
    {
      name: `validating ${path}`,
      // A program that rejects a file tends to quote it.
      script: context.isSensitive() ? `(\n${script}\n) >/dev/null 2>&1` : script,
      remedy: `The file was not written. Its check is at ${place()}.`,
      paths: [path],
    },
  ];
}
