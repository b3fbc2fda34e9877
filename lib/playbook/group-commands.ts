// Renders the commands of a rollout group for each of its members.
import { readLines } from '../document/text-file.ts';
import type { GroupCommands } from '../engine/rollout/groups.ts';
import { InputError, NodeError } from '../errors.ts';
import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import { quote } from '../remote/quote.ts';
import type { Hook } from '../resources/resource.ts';
import { placeOfHooks } from './modules/hooks.ts';
import type { CommandsOf, StepEnvironment } from './playbook.ts';
import type { GroupSource } from './read/rollout.ts';
import { mergeVariables } from './read/variables.ts';
import { findSource } from './runner/sources.ts';
import { builtinVarsOf } from './template/builtin-vars.ts';
import type { SystemFacts } from './template/facts.ts';
import { Scope } from './template/scope.ts';

type Environment = Pick<StepEnvironment, 'variablesOf' | 'overrides' | 'secrets'> & { inventory: Inventory };

const HOOK_SECONDS = 600;

/** By the name of each group that has commands. A mistake that needs no facts is thrown at once. */
export function groupCommandsOf(groups: GroupSource[], environment: Environment): Map<string, CommandsOf> {
  const withCommands = groups.filter(({ group }) => (group.before ?? group.after ?? group.gate) !== undefined);
  return new Map(
    withCommands.map((source) => {
      const commandsOf: CommandsOf = (node, facts) => render(source, node, facts, environment);
      for (const node of evaluateSelector(source.group.hosts, environment.inventory.nodes).nodes) {
        try {
          commandsOf(node, undefined);
        } catch (error) {
          if (!(error instanceof NodeError)) throw error;
        }
      }
      return [source.group.name, commandsOf];
    }),
  );
}

function render(
  source: GroupSource,
  node: Node,
  facts: SystemFacts | undefined,
  environment: Environment,
): GroupCommands {
  const { group, folder, placeOf } = source;
  const refuse = (key: string, message: string, remedy?: string): never => {
    throw new InputError({ place: placeOf(key), message, remedy });
  };
  const scope = scopeOf(source, node, facts, environment);
  const rendered = (key: string, typed: string): string => {
    const text = String((scope.render(typed, () => placeOf(key)) ?? '') as string | number | boolean).trim();
    const remedy = 'Have the command read it from a file, or from the environment of provision.';
    return scope.hasReadSecret ? refuse(key, 'this holds a secret, and the node keeps its text', remedy) : text;
  };
  const selector = group.delegateTo && rendered('delegateTo', group.delegateTo);
  const place = placeOfHooks(selector || undefined, node, environment.inventory.nodes, (message, remedy) =>
    refuse('delegateTo', message, remedy),
  );
  const file =
    group.source &&
    (findSource(group.source, 'files', [folder]) ??
      refuse('source', `there is no ${group.source}`, "A path starts at this playbook's folder."));
  const prelude = [
    'set -e',
    `cd ${place.on === 'controller' ? quote(folder) : '/'}`,
    ...Object.entries(group.environment ?? {}).map(
      ([name, value]) => `export ${name}=${quote(rendered('environment', value))}`,
    ),
    ...(file ? [readLines(file)] : []),
  ];
  const [before, after, gate] = (['before', 'after', 'gate'] as const).map((key): Hook['before'] => {
    const text = rendered(key, group[key] ?? '');
    return text ? { label: text.replace(/\n.*/s, ' ...'), text, script: [...prelude, text].join('\n') } : undefined;
  });
  const shared = { ...place, timeoutSeconds: group.hookTimeout ?? HOOK_SECONDS };
  return { hook: (before ?? after) && { ...shared, before, after }, gate: gate && { ...shared, before: gate } };
}

function scopeOf(
  { defaults, vars, folder }: GroupSource,
  node: Node,
  facts: SystemFacts | undefined,
  environment: Environment,
): Scope {
  const { inventory, variablesOf, overrides, secrets } = environment;
  const builtins = builtinVarsOf(node, inventory, folder, () => {
    if (!facts) throw new NodeError('its facts could not be read');
    return facts;
  });
  const hidden = new Map([...secrets.keys()].map((name) => [name, () => '']));
  return new Scope(mergeVariables(defaults, variablesOf(node), vars, overrides), builtins, hidden);
}
