import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '../../collections.ts';
import type { Path } from '../../document/shape.ts';
import type { Validation } from '../../engine/task.ts';
import { causeOf, InputError } from '../../errors.ts';
import { resolveUserPath } from '../../paths.ts';
import type { SourcePlay } from '../read/playbook.ts';
import { quote } from '../../remote/quote.ts';
import type { Built, ModuleContext } from '../modules/module.ts';
import { type Param, readParam } from '../modules/params.ts';
import type { StepGroup } from '../playbook.ts';
import type { Step } from '../read/step.ts';
import type { Scope } from '../template/scope.ts';
import type { Host } from './model.ts';

/** One iteration of a step: its values are rendered and valid. */
export interface Iteration {
  values: Record<string, unknown>;
  context: ModuleContext;
}

/** The iterations of a step that run on a node: one for each item of its loop for which its conditions hold. */
export function iterationsOf(step: Step, outer: Scope, group: StepGroup, host: Host): Iteration[] {
  const placeOf = (path: Path) => () => group.play.playbook.findings.placeOf(path);
  const holds = (scope: Scope): boolean =>
    (step.data.when ?? []).every((condition) => scope.holds(condition, placeOf([...step.path, 'when'])));
  const key = 'with_items' in step.data ? 'with_items' : 'loop';
  if (!(key in step.data)) return holds(outer) ? [iterationOf(step, outer, group, host)] : [];

  // `when: names is defined` may be what keeps `loop: "{{ names }}"` from failing.
  if (!step.data.when?.some((condition) => /\bitem\b/.test(condition)) && !holds(outer)) return [];
  const items = outer.render(step.data[key], placeOf([...step.path, key]));
  if (!Array.isArray(items)) {
    const remedy = 'Write [a, b], or "{{ name }}" for a variable. `| dict2items` makes a list of a mapping.';
    throw new InputError({ place: placeOf([...step.path, key])(), message: 'expected a list', remedy });
  }
  const scopes = (key === 'loop' ? items : items.flat()).map((item) => outer.withItem(item));
  return scopes.filter(holds).map((scope) => iterationOf(step, scope, group, host));
}

function iterationOf(step: Step, scope: Scope, group: StepGroup, { node, facts }: Host): Iteration {
  const { play, inventory, drain, sources } = group;
  const { playbook } = play;
  const { module, args, data } = step;
  const placeOf = (key?: string): string => playbook.findings.placeOf(args.get(key ?? '')?.path ?? step.modulePath);
  const refuse: ModuleContext['refuse'] = (key, message, remedy) => {
    throw new InputError({ place: placeOf(key), message, remedy });
  };
  const isSensitive = (): boolean => (data.sensitive ?? data.no_log ?? false) || scope.hasReadSecret;
  const name = scope.render(data.name, () => playbook.findings.placeOf([...step.path, 'name']));
  const shownName = isSensitive() || typeof name !== 'string' ? data.name : name;
  const values = [...args].map(([key, { value }]) => {
    const param = module.params[key] as Param;
    const read = readParam(param, param.isCondition ? value : scope.render(value, () => placeOf(key)), isSensitive());
    return [key, 'value' in read ? read.value : refuse(key, read.message, read.remedy)];
  });
  const source: ModuleContext['source'] = (key, typed, subfolder, read) =>
    remember(sources, JSON.stringify([playbook.folder, key, subfolder, typed]), () => {
      const beside = resolveUserPath(typed, playbook.folder);
      const file = [resolveUserPath(typed, join(playbook.folder, subfolder)), beside].find(existsSync) ?? beside;
      try {
        return read(file);
      } catch (error) {
        const remedy = `A path starts at the playbook's folder, or at ${subfolder}/ in it.`;
        return refuse(key, `cannot read ${file}: ${causeOf(error)}`, remedy);
      }
    }) as never;
  return {
    values: Object.fromEntries(values),
    context: { node, facts, inventory, drain, scope, playbook, name: shownName, isSensitive, placeOf, refuse, source },
  };
}

export function validationOf(
  { validate }: Step,
  { validates: path }: Built,
  context: ModuleContext,
  play: SourcePlay,
): Validation[] {
  if (!validate) return [];
  const place = (): string => play.playbook.findings.placeOf(validate.path);
  const command = context.scope.render(validate.value, place);
  const refusal = (message: string, remedy: string): InputError => new InputError({ place: place(), message, remedy });
  if (path === undefined) throw refusal('this step writes no file to validate', 'Use an `assert` step.');
  if (typeof command !== 'string' || !command.includes('%s'))
    throw refusal('expected a command with %s for the file', 'For example: visudo -cf %s');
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
