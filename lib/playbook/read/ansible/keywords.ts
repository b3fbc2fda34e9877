// The keywords of Ansible's plays, blocks and tasks.
import { isMapping } from '../../../document/ansible-values.ts';
import type { Path } from '../../../document/shape.ts';
import type { Problem } from '../../../errors.ts';
import { suggest } from '../../../suggest.ts';
import { LOOKUPS } from '../../lookups/index.ts';
import { shortName } from '../../template/syntax/names.ts';
import { withLists } from '../keywords.ts';
import type { Origin, Statement } from '../model.ts';

const words = (text: string): string[] => text.split(/\s+/);
const ROOT = 'provision logs in as the inventory says, and becomes root with sudo';
const FAILURES = '--max-failures says how many nodes may fail';

/** Plays, roles, blocks and tasks take these. */
export const COMMON = words(`name vars tags become become_user environment check_mode diff ignore_errors no_log run_once
  throttle timeout module_defaults connection collections`);
export const OF_BLOCKS = [...COMMON, ...words('when delegate_to delegate_facts notify')];
export const OF_TASKS = [
  ...OF_BLOCKS,
  ...words('register changed_when failed_when until retries delay loop loop_control listen async poll args'),
];

/** Each gets a warning, with the reason. */
export const WITHOUT_EFFECT: Record<string, string> = {
  become_method: ROOT,
  become_flags: ROOT,
  become_exe: ROOT,
  remote_user: ROOT,
  port: ROOT,
  debugger: 'provision has no debugger',
  ignore_unreachable: FAILURES,
  max_fail_percentage: FAILURES,
  any_errors_fatal: FAILURES,
  force_handlers: 'a handler that a failure leaves out stays pending, and the next run does it',
  strategy: 'all nodes take each step before any takes the next',
  order: "nodes go in the inventory's order, and in the waves of their rollout groups",
  fact_path: 'local facts come from /etc/ansible/facts.d',
};

// What provision does anyway, or by default.
const USUAL: Record<string, unknown> = {
  become_method: 'sudo',
  strategy: 'linear',
  order: 'inventory',
  any_errors_fatal: true,
  force_handlers: false,
  ignore_unreachable: false,
};

export function isKeyword(key: string, allowed: string[]): boolean {
  return (
    allowed.includes(key) || Object.hasOwn(WITHOUT_EFFECT, key) || (allowed === OF_TASKS && key.startsWith('with_'))
  );
}

/** `typed` holds only what should be keywords. */
export function readKeywords(
  typed: Record<string, unknown>,
  allowed: string[],
  { origin, path }: { origin: Origin; path: Path },
  warnings: Problem[],
): Statement {
  const problems: Problem[] = [];
  const data = withLists(typed);
  for (const [key, value] of Object.entries(data)) {
    const fault = isKeyword(key, allowed)
      ? faultOf(key, value)
      : { message: 'unknown key', remedy: suggest(key, allowed) };
    if (fault) problems.push({ place: origin.placeOf([...path, key]), ...fault });
    else if (Object.hasOwn(WITHOUT_EFFECT, key) && USUAL[key] !== value)
      warnings.push({ place: origin.placeOf([...path, key]), message: `this has no effect: ${WITHOUT_EFFECT[key]}` });
  }
  // Older playbooks give variables as a list of mappings.
  if ('vars' in data) data.vars = [data.vars].flat().every(isMapping) ? Object.assign({}, ...[data.vars].flat()) : {};
  return { origin, path, data, problems: problems.length > 0 ? problems : undefined };
}

function faultOf(key: string, value: unknown): Omit<Problem, 'place'> | undefined {
  const lookup = shortName(key.slice('with_'.length));
  if (key.startsWith('with_') && !Object.hasOwn(LOOKUPS, lookup))
    return { message: `the lookup ${lookup} is not supported`, remedy: suggest(lookup, Object.keys(LOOKUPS)) };
  if (key === 'poll' && Number(value) === 0)
    return { message: 'a step cannot be left running', remedy: 'Start the work with `systemd-run`, or wait for it.' };
  if (key === 'connection' && !/^(local|ssh|smart|paramiko.*)$|\{\{/.test(shortName(String(value))))
    return { message: `the connection ${String(value)} is not supported`, remedy: 'provision reaches nodes over SSH.' };
  if (key === 'register' && !/^[A-Za-z_]\w*$/.test(String(value)))
    return { message: 'expected the name of a variable' };
  if (['vars', 'loop_control'].includes(key) && ![value].flat().every(isMapping))
    return { message: 'expected a mapping' };
  return undefined;
}
