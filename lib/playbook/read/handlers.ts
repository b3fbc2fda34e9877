import type { Action } from '../../resources/resource.ts';
import { unitHandler } from '../../resources/unit.ts';
import { suggest } from '../../suggest.ts';
import type { Step } from './model.ts';
import type { OwnPlay } from './playbook.ts';
import { RESULT_KEYS } from './schema.ts';
import { parseStep } from './step.ts';

const IMPLIED = /^(restart|reload) (\w[\w@:.\\-]*)$/;
const NOT_FOR_HANDLERS = ['creates', 'removes', 'unless', 'undo', 'enabled'];

/** A play's handlers by name. */
export function parseHandlers(play: OwnPlay): Map<string, Step | undefined> {
  const {
    handlers,
    playbook: { findings },
  } = play;
  const byName = new Map<string, Step | undefined>();
  for (const entry of handlers) {
    const { data, path } = entry;
    const step = parseStep(entry, play);
    if (data.name === undefined) findings.error([...path, 'name'], 'missing; `notify` finds a handler by its name');
    else if (byName.has(data.name)) findings.error([...path, 'name'], 'two handlers have this name', 'Rename one.');
    else byName.set(data.name, step);
    if (step && !['service', 'command'].includes(step.module.name))
      findings.error(step.modulePath, 'a handler is a `service` or a `command`', 'Make this a step of the play.');
    const extras = [...(step?.args ?? [])]
      .filter(([key]) => NOT_FOR_HANDLERS.includes(key))
      .map(([, given]) => given.path);
    for (const extra of [
      ...extras,
      ...['notify', ...RESULT_KEYS].flatMap((key) => (key in data ? [[...path, key]] : [])),
    ])
      findings.error(extra, 'a handler cannot have this key', 'Delete it.');
  }
  return byName;
}

export function checkNotify({ data, path }: Step, handlers: Map<string, unknown>, { playbook }: OwnPlay): void {
  data.notify?.forEach((name, index) => {
    const hint = suggest(name, [...handlers.keys()]);
    if (handlers.has(name) || IMPLIED.test(name)) return;
    const remedy = hint?.startsWith('Did')
      ? hint
      : 'Add it to the play\'s `handlers`, or write "restart UNIT" or "reload UNIT".';
    playbook.findings.error([...path, 'notify', index], `there is no handler "${name}"`, remedy);
  });
}

export function impliedHandler(name: string): Action | undefined {
  const [, verb, unit = ''] = IMPLIED.exec(name) ?? [];
  return verb ? unitHandler(verb as 'restart' | 'reload', unit) : undefined;
}
