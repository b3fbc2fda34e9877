// Makes a copy of a target in which no step ends the run, and each assert reports its place and verdict.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isMap, isSeq, LineCounter, parseDocument, stringify, type YAMLMap, type YAMLSeq } from 'yaml';
import type { Trial } from '../trial.ts';
import { taskFiles } from './select.ts';

const ASSERT = /^(ansible\.(builtin|legacy)\.)?assert$/;

export function writeCopy({ name, playbook, sources }: Trial) {
  const roles = join(dirname(playbook), 'roles');
  rmSync(dirname(playbook), { recursive: true, force: true });
  for (const source of sources) {
    const copy = join(roles, basename(source));
    cpSync(source, copy, { recursive: true, verbatimSymlinks: true });
    for (const file of taskFiles(copy))
      writeFileSync(file, withVerdicts(readFileSync(file, 'utf8'), relative(roles, file)));
  }
  const vars = { output_dir: '/tmp/output' };
  writeFileSync(playbook, stringify([{ hosts: 'all', ignore_errors: true, vars, roles: [name] }]));
}

/** After each assert comes a `debug` named "verdict FILE:LINE". A step for the controller becomes one that fails. */
export function withVerdicts(text: string, file: string) {
  return editSteps(text, (step, line) => {
    if (isLocal(step)) return [standIn(step, 'This step would run on the controller.')];
    if (!step.items.some(({ key }) => ASSERT.test(String(key)))) return [step];
    const result = (step.get('register') as string) ?? `verdict_${file.replaceAll(/\W/g, '_')}_${line}`;
    step.set('register', result);
    step.set('ignore_errors', 'true');
    const reason = `(${result}.assertion | default(${result}.msg | default('')) | string)`;
    const msg = `{{ 'skipped' if ${result} is skipped else ('failed ' ~ ${reason}) if ${result} is failed else 'passed' }}`;
    // provision hides the text of a result that holds a secret, and shows the name of a step.
    const when = `${result} is not skipped and ${result} is not failed`;
    return [
      step,
      { name: `verdict ${file}:${line}`, debug: { msg } },
      { name: `verdict ${file}:${line}: passed`, debug: { msg: '' }, when },
    ];
  });
}

/** Puts a step that fails in place of each innermost step that has one of these lines. */
export function withoutSteps(text: string, lines: number[]) {
  const left = new Set(lines);
  return editSteps(text, (step, first, last) => {
    const own = [...left].filter((line) => line >= first && line <= last);
    for (const line of own) left.delete(line);
    return [own.length > 0 ? standIn(step, 'provision refused this step.') : step];
  });
}

function editSteps(text: string, edit: (step: YAMLMap, firstLine: number, lastLine: number) => unknown[]) {
  const lineCounter = new LineCounter();
  // Each scalar stays the text that it was, whatever Ansible's YAML makes of it.
  const document = parseDocument(text, { lineCounter, schema: 'failsafe', uniqueKeys: false });
  if (!isSeq(document.contents) || document.errors.length > 0) return text;
  const visit = (steps: YAMLSeq) => {
    steps.items = steps.items.flatMap((step) => {
      if (!isMap(step)) return [step];
      const lists = ['block', 'rescue', 'always'].map((key) => step.get(key)).filter(isSeq);
      lists.forEach(visit);
      const [first, last] = [step.range[0], step.range[1] - 1].map((offset) => lineCounter.linePos(offset).line);
      return edit(step, first, last);
    });
  };
  visit(document.contents);
  return document.toString({ lineWidth: 0, verifyAliasOrder: false });
}

function isLocal(step: YAMLMap) {
  const target = step.get('delegate_to');
  return (
    step.has('local_action') || step.get('connection') === 'local' || target === 'localhost' || target === '127.0.0.1'
  );
}

function standIn(step: YAMLMap, msg: string) {
  return { name: step.get('name'), fail: { msg }, register: step.get('register'), ignore_errors: 'true' };
}
