import {
  command,
  commandLine,
  familyOf,
  type NodeContext,
  packageTag,
  quote,
  type Resource,
  shellScript,
} from '../../lib/task-api.ts';
import { vrrp } from './facts.ts';
import type { Instance } from './parameters.ts';
import { CHECK_SCRIPTS, holdFile } from './paths.ts';
import { liveInstance, planTransition } from './transition.ts';

type Context = NodeContext<unknown>;
type Steps = { before: Resource[]; after: Resource[] };

/** A leaving node stops before its peers stop sending it adverts; otherwise it would take their addresses. */
export const LEAVERS_STOPPED = 'vrrp-leavers-stopped';
export const PEERS_AGREE = 'vrrp-peers-agree';
const INSTALLED = [packageTag('keepalived'), packageTag('haproxy'), packageTag('socat')];
export const needs = [...INSTALLED, LEAVERS_STOPPED];

/** The steps around a node's new configuration that carry out the transition of each of its VIPs. */
export function orderingSteps(instances: Instance[], context: Context): Steps {
  const steps = instances.map((instance) => stepsFor(instance, context));
  const leftOver = context.fact(vrrp).heldBack.filter((ip) => !instances.some(({ vip }) => vip.ip === ip));
  return {
    before: steps.flatMap(({ before }) => before),
    after: [...steps.flatMap(({ after }) => after), ...leftOver.map((ip) => release(ip, [PEERS_AGREE]))],
  };
}

export function awaitAddresses(state: 'held' | 'gone', seconds: number, ips: string[]): string {
  return shellScript('tasks/keepalived/shell/await-address.sh', state, seconds, ...ips);
}

// The hold is in the same transaction as the configuration, so a failed validation or a rollback leaves none behind.
function stepsFor({ vip, parameters }: Instance, context: Context): Steps {
  const { node, fact } = context;
  const { ip } = vip;
  const { heldBack, bridged } = planTransition(vip, parameters, context);
  const wasHeld = fact(vrrp).heldBack.includes(ip);
  if (heldBack.includes(node)) {
    const hold = command({
      name: `hold back from ${ip} until its hosts agree`,
      script: holdScript(ip),
      undo: releaseScript(ip),
      early: true,
      needs,
    });
    return { before: wasHeld ? [] : [hold], after: [release(ip, [PEERS_AGREE])] };
  }
  const after = wasHeld ? [release(ip, heldBack.length > 0 ? needs : [PEERS_AGREE])] : [];
  if (bridged !== node) return { before: [], after };

  // On loopback the node goes on answering for the address while the instance is replaced. That copy expires by itself.
  const slowest = Math.max(parameters.advertMilliseconds, liveInstance(node, vip, context)?.advertMilliseconds ?? 0);
  const seconds = Math.ceil((4 * slowest) / 1000) + 5;
  const copy = `${ip}/${familyOf(ip) === 4 ? 32 : 128}`;
  const bridge = commandLine('ip', 'addr', 'replace', copy, 'dev', 'lo', 'valid_lft', seconds, 'preferred_lft', 0);
  const isReady = Object.values(CHECK_SCRIPTS)
    .map((path) => `{ [ ! -x ${path} ] || ${path}; }`)
    .join(' && ');
  const takeOver = `if ${isReady}; then (\n${awaitAddresses('held', seconds, [ip])}\n) || exit; fi\n${commandLine('ip', 'addr', 'del', copy, 'dev', 'lo')} 2>/dev/null || true`;
  return {
    before: [command({ name: `keep answering for ${ip} during the reload`, script: bridge, needs })],
    after: [...after, command({ name: `wait until this node holds ${ip}`, script: takeOver, needs })],
  };
}

function release(ip: string, after: string[]): Resource {
  return command({
    name: `stand by for ${ip} again`,
    script: releaseScript(ip),
    undo: holdScript(ip),
    needs: [...needs, ...after],
  });
}

function holdScript(ip: string): string {
  return `mkdir -p /etc/keepalived && echo 1 >${quote(holdFile(ip))}`;
}

function releaseScript(ip: string): string {
  return `echo 0 >${quote(holdFile(ip))} && rm ${quote(holdFile(ip))}`;
}
