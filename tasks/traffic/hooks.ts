import { commandLine, type Hook, type Inventory, type Node, shellScript, withPort } from '../../lib/task-api.ts';
import { balancerOf, switchDrain, withDrain } from '../haproxy/index.ts';
import { hostsOf, withReadiness } from '../keepalived/index.ts';
import { isServer } from './task.ts';

const RETURN_SECONDS = 120;

/**
 * Takes a node out of the traffic for the time of its reboot. Nothing is written, so an operator's own drain outlasts
 * it; and after `leaseSeconds` each balancer ends it by itself, in case the controller has died.
 */
export function drainHooks(node: Node, inventory: Inventory, drainSeconds: number, leaseSeconds: number): Hook[] {
  const balancer = balancerOf(inventory);
  // An HAProxy that was stopped has forgotten the drain, and must stay stopped.
  const isRunning = commandLine('systemctl', '--quiet', 'is-active', balancer.service.unit);
  const resume = `${isRunning} || exit 0\n${switchDrain(balancer.service, node.name).script}`;
  const address = withPort(node.address, 0).replace(/:0$/, '');
  const script = (verb: string, ...args: (string | number)[]): string =>
    withDrain(balancer.service, node.name, shellScript('tasks/traffic/shell/drain.sh', verb, resume, ...args));
  const fromBalancers: Hook = {
    on: balancer.nodes.map(({ name }) => name),
    before: { label: 'drain its traffic', script: script('drain', drainSeconds, address, drainSeconds + leaseSeconds) },
    after: { label: 'resume its traffic', script: script('resume', RETURN_SECONDS) },
    timeoutSeconds: drainSeconds + RETURN_SECONDS + 30,
    remedy: '`provision status` shows the backends. `drain: false` reboots without regard to them.',
  };
  const handOver = (verb: string): string => withReadiness(shellScript('tasks/traffic/shell/hand-over.sh', verb));
  const fromVips: Hook = {
    on: [node.name],
    before: { label: 'hand over its VIPs', script: handOver('leave') },
    after: { label: 'stand by for its VIPs again', script: handOver('return') },
    timeoutSeconds: RETURN_SECONDS,
  };
  return [
    ...(isServer(node, balancer) && balancer.nodes.length > 0 ? [fromBalancers] : []),
    ...(hostsOf(inventory.vips ?? []).includes(node) ? [fromVips] : []),
  ];
}

/** The balancers on which `drainHooks` run. */
export function drainPeers(inventory: Inventory): Node[] {
  return balancerOf(inventory).nodes;
}
