// What a module is given for one iteration.
import { remember } from '../../collections.ts';
import { isMapping } from '../../document/ansible-values.ts';
import { integer, text } from '../../document/fields.ts';
import { readLines } from '../../document/text-file.ts';
import { causeOf, InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { resolveUserPath } from '../../paths.ts';
import { suggest } from '../../suggest.ts';
import type { ModuleContext } from '../modules/module.ts';
import { asText } from '../read/arguments.ts';
import { fixed } from '../read/variables.ts';
import { CONTROLLER, isController, nodeCalled } from './controller.ts';
import { gatheredFacts, systemFacts } from './facts.ts';
import { keyword, keywords } from './frame.ts';
import type { Iteration } from './iteration.ts';
import { searchFolders } from './magic-variables.ts';
import { findSource, loaderFor } from './sources.ts';
import { type Homes, type Rendered, renderValues } from './values.ts';

const [NAME, SECONDS] = [text(), integer(0, 7 * 86_400)];

export interface Prepared extends Rendered {
  context: ModuleContext;
}

/** The node on which the step does its work. */
export function targetOf(iteration: Iteration): Node {
  const { host, play, frame, step } = iteration;
  if (step.module.isOnController) return host.node;
  const name = iteration.keyword<string>('delegate_to', { ...NAME, minLength: 0 });
  if (iteration.keyword('connection') === 'local') return CONTROLLER;
  return name ? delegateCalled(name, play.group.inventory.nodes, keyword(frame, 'delegate_to')?.place) : host.node;
}

export function delegateCalled(name: string, nodes: Node[], place?: () => string): Node {
  const node = nodeCalled(name, nodes);
  if (node) return node;
  const remedy = suggest(name, ['localhost', ...nodes.map((one) => one.name)]);
  throw new InputError({ place: place?.(), message: `the inventory has no node "${name}"`, remedy });
}

export function prepare(iteration: Iteration, node: Node, id: string): Prepared {
  const { step, play, walk, frame, scope } = iteration;
  const { inventory, drain, play: source } = play.group;
  const user = userOf(iteration, node);
  const ansibleFacts = (): Record<string, unknown> => gatheredFacts(walk.hostOf(node), walk);
  const homes: Homes = (name = user) => {
    if (isController(node)) return { login: source.playbook.folder, own: resolveUserPath('~', '/') };
    const homeOf = (who: string): string =>
      who === 'root' ? '/root' : (Object(ansibleFacts().homes)[who] ?? `/home/${who}`);
    return { login: homeOf(node.ssh.user ?? 'root'), own: homeOf(name) };
  };
  const name = step.origin.dialect === 'ansible' ? iteration.label : ownName(iteration);
  const rendered = renderValues(iteration, homes);
  const placeOf = (key?: string): string => step.origin.placeOf(step.args.get(key ?? '')?.path ?? step.modulePath);
  const refuse: ModuleContext['refuse'] = (key, message, remedy) => {
    throw new InputError({ place: placeOf(key), message, remedy });
  };
  const isMuted = iteration.isSensitive;
  const context: ModuleContext = {
    node,
    facts: () => (walk.mode === 'precheck' || isController(node) ? undefined : systemFacts(node, walk)),
    isSensitive: () => isMuted || scope.hasReadSecret,
    isLocal: isController(node),
    playbook: source.playbook,
    ansibleFacts,
    drain,
    homes,
    id,
    inventory,
    isHandler: frame.handler !== undefined,
    name,
    placeOf,
    refuse,
    scope,
    user,
    ...keywordsOf(iteration),
    ...sourcesOf(iteration, refuse),
  };
  return { values: rendered.values, validate: rendered.validate, context };
}

/** Whether the step's failure is a result that the playbook deals with. */
export function mayFail(iteration: Iteration): boolean {
  return iteration.frame.isGuarded || mayRecover(iteration);
}

/** Whether the host may go on after that failure. An `always` only puts off its end. */
export function mayRecover(iteration: Iteration): boolean {
  const { failed_when, until, retries } = iteration.step.data;
  const isJudged = [failed_when, until, retries].some((value) => value !== undefined);
  return isJudged || iteration.frame.hasRescue === true || iteration.flag('ignore_errors') === true;
}

/** What `changed_when` says, if it needs no result for that. */
export function fixedChange({ step }: Iteration): boolean | undefined {
  const [first, ...more] = step.data.changed_when ?? [];
  const [, word] = (more.length === 0 && /^(true|false)$/i.exec(String(first))) || [];
  return word === undefined ? word : word.toLowerCase() === 'true';
}

function keywordsOf(
  iteration: Iteration,
): Pick<ModuleContext, 'environment' | 'mayFail' | 'needsResult' | 'promise' | 'timeoutSeconds'> {
  const { register, changed_when, async } = iteration.step.data;
  const change = fixedChange(iteration);
  const isJudged = changed_when !== undefined && change === undefined;
  // Roles put either one alone on commands that write.
  const unchanged = iteration.flag('check_mode') === false ? 'read-only' : 'unchanged';
  return {
    environment: environmentOf(iteration),
    mayFail: mayFail(iteration),
    needsResult: register !== undefined || isJudged || mayFail(iteration),
    promise: change === false ? unchanged : isJudged ? 'judged' : undefined,
    timeoutSeconds: iteration.keyword<number>(async ? 'async' : 'timeout', SECONDS) || undefined,
  };
}

function environmentOf(iteration: Iteration): Record<string, string> {
  const entries = keywords(iteration.frame, 'environment').flatMap((variable) =>
    [iteration.render(variable) || []].flat().flatMap((all) => {
      if (isMapping(all) && Object.keys(all).every((key) => /^[A-Za-z_]\w*$/.test(key))) return Object.entries(all);
      throw new InputError({ place: variable.place(), message: 'expected a mapping of environment variables' });
    }),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key, asText(value)]));
}

// Every step runs as root unless it says otherwise, since Ansible is mostly told to become outside the playbook.
function userOf(iteration: Iteration, node: Node): string {
  if (iteration.flag('become') === false) return node.ssh.user ?? 'root';
  return iteration.keyword<string>('become_user', NAME) ?? 'root';
}

function ownName(iteration: Iteration): string | undefined {
  const { name } = iteration.step.data;
  const rendered = iteration.scope.render(name, () => iteration.placeOf('name'));
  return iteration.isSensitive || typeof rendered !== 'string' ? name : rendered;
}

function sourcesOf(
  iteration: Iteration,
  refuse: ModuleContext['refuse'],
): Pick<ModuleContext, 'find' | 'source' | 'template'> {
  const { play, frame, step, walk } = iteration;
  const { sources } = play.group;
  const source: ModuleContext['source'] = (key, typed, subfolder, read) => {
    const folders = searchFolders(iteration);
    return remember(
      walk.localChange ? new Map() : sources,
      JSON.stringify([folders, step.module.name, key, subfolder, typed]),
      () => {
        const file = findSource(typed, subfolder, folders) ?? resolveUserPath(typed, folders[0] ?? '/');
        try {
          return read(file);
        } catch (error) {
          if (walk.localChange && !walk.isApplying) throw walk.localChange;
          if (error instanceof InputError) throw error;
          const start = frame.roles.length > 0 ? "the role's or the playbook's" : "the playbook's";
          const remedy = `A path starts at ${start} folder, or at ${subfolder}/ in it.`;
          return refuse(key, `cannot read ${file}: ${causeOf(error)}`, remedy);
        }
      },
    ) as never;
  };
  return {
    source,
    find: (typed, subfolder) => findSource(typed, subfolder, searchFolders(iteration)),
    template(key, typed, header) {
      const { lines, file } = source(key, typed, 'templates', (found) => ({ lines: readLines(found), file: found }));
      const dest = iteration.render({ value: step.args.get('dest')?.value, place: () => iteration.placeOf('dest') });
      const own = { template_path: typed, template_fullpath: file, template_destpath: dest };
      const inner = iteration.with(new Map(Object.entries(own).map(([name, value]) => [name, fixed(value ?? '')])));
      const headed = header && !lines.startsWith('#jinja2:') ? `${header.trimEnd()}\n${lines}` : lines;
      const rendered = inner.scope.renderFile(headed, file, loaderFor(file, searchFolders(iteration)));
      iteration.scope.hasReadSecret ||= inner.scope.hasReadSecret;
      iteration.secretsRead.push(...inner.secretsRead);
      return rendered;
    },
  };
}
