import { choice, flag } from '../../../../document/fields.ts';
import { type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { daemonReload } from '../../../../resources/daemon-reload.ts';
import { reloadSystemd } from '../../../../resources/service.ts';
import { unitHandler } from '../../../../resources/unit.ts';
import { cycledUnit, switchedUnit } from '../../../../resources/unit-change.ts';
import { unitMask } from '../../../../resources/unit-mask.ts';
import {
  type Built,
  defineModule,
  type ModuleContext,
  question,
  type Result,
  SLOT,
  type StepResource,
  type Work,
} from '../../module.ts';
import { alias, matching, type Values } from '../../params.ts';

export const UNIT_PARAMS = {
  name: alias(matching(/^[\w@:.\\-]+$/, 'the name of one unit, without a glob'), 'service', 'unit'),
  state: choice(['started', 'stopped', 'restarted', 'reloaded']),
  enabled: flag(),
  masked: flag(),
  force: flag(),
  no_block: flag(),
  daemon_reload: alias(flag(), 'daemon-reload'),
  daemon_reexec: alias(flag(), 'daemon-reexec'),
  scope: choice(['system'], { expected: 'system, since the units of users are not supported' }),
};

type Given = Values<typeof UNIT_PARAMS>;

const placement = { slot: SLOT.scripts };

export const systemdService = defineModule({
  name: 'systemd_service',
  aliases: ['systemd'],
  summary: 'Starts, stops, restarts, reloads, enables or masks a unit of systemd.',
  differences: [
    'Outside a handler, `daemon_reload` and `daemon_reexec` act only when systemd has not read what is on disk, so that a run without changes does nothing.',
    'A restart or reload of a service that ran steadily fails unless it stays up, so that the change which broke it is undone.',
    'Disabling a static unit and enabling an alias or an indirect unit are changes only when a link comes or goes.',
    '`status` describes the unit after the step and not before it, since it is read only for a step that is registered.',
    '`scope` can only be `system`.',
  ],
  params: UNIT_PARAMS,
  build: buildUnit,
});

export function buildUnit(values: Given, context: ModuleContext): Work {
  const { name, state, enabled, masked } = values;
  const wantsChange = [state, enabled, masked].some((value) => value !== undefined);
  if (wantsChange && name === undefined) context.refuse(undefined, 'it has no "name"', 'Name the unit.');
  const reloads = reloadsOf(values, context);
  const result = (): Result => ({
    name: name ?? null,
    status: {},
    ...(enabled !== undefined && { enabled }),
    ...(state && { state: state === 'stopped' ? state : 'started' }),
  });
  if (!wantsChange && reloads.length === 0) {
    if (name === undefined) return { result: result() };
    return question(readStatus(name), { next: (status) => ({ result: { ...result(), ...status } }) });
  }
  const own = name === undefined ? { resources: [] } : changesOf(name, values, context, reloads.length === 0);
  return {
    ...(reloads.length > 0 && { action: reloadSystemd }),
    ...own,
    resources: [...reloads, ...own.resources],
    placement,
    result,
    afterwards: name === undefined ? undefined : readStatus(name),
  };
}

function reloadsOf({ name: unit, daemon_reload, daemon_reexec }: Given, { isHandler }: ModuleContext): StepResource[] {
  if (!daemon_reload && !daemon_reexec) return [];
  const verb = daemon_reexec ? 'daemon-reexec' : 'daemon-reload';
  return [{ ...daemonReload({ verb, unit, always: isHandler }), isQuiet: true }];
}

function changesOf(
  unit: string,
  { state, masked, force, no_block: noBlock, ...values }: Given,
  { playbook }: ModuleContext,
  isAlone: boolean,
): Pick<Built, 'resources' | 'unit' | 'action'> {
  // A masked unit counts as disabled, and keeps its links.
  const enabled = masked && values.enabled === false ? undefined : values.enabled;
  // While a unit is masked, its own file is out of sight.
  const tags = masked === false ? [`unmasked ${unit}`] : undefined;
  const request = { unit, force, noBlock, mayBeMissing: masked, needs: tags };
  const verb = state === 'restarted' ? 'restart' : state === 'reloaded' ? 'reload' : undefined;
  const wanted = { running: verb ? undefined : state && state === 'started', enabled };
  const mask = masked === undefined ? [] : [unitMask(unit, { masked, force }, { provides: tags })];
  const changes = [
    ...((wanted.running ?? enabled) === undefined ? [] : [switchedUnit(request, wanted)]),
    ...(verb ? [cycledUnit(request, verb, playbook.name)] : []),
  ];
  const reversing =
    isAlone && !verb && masked === undefined
      ? { resource: switchedUnit(request, wanted, !wanted.running), isBlind: enabled === undefined }
      : undefined;
  return {
    resources: masked ? [...changes, ...mask] : [...mask, ...changes],
    unit: state && { name: unit, running: state !== 'stopped', reversing },
    ...(verb && { action: unitHandler(verb, unit) }),
  };
}

function readStatus(unit: string): Probe<Result> {
  return probe(`${commandLine('systemctl', 'show', '--', unit)} 2>/dev/null || true`, (output) => ({
    status: parseStatus(output),
  }));
}

/** The command of an Exec key may run over several lines, up to its closing brace. */
export function parseStatus(output: string): Record<string, string> {
  const entries = output.matchAll(/^(?:(Exec\w*)=(\{[\s\S]*?\})[ \t]*|([^=\n]+)=(.*))$/gm);
  return Object.fromEntries(
    [...entries].map(([, exec, command, key, value = '']) => [exec ?? key, command ?? value.trim()]),
  );
}
