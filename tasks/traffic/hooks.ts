import { commandLine, type Hook, type Inventory, type Node, shellScript } from '../../lib/task-api.ts';
import { balancerOf } from '../haproxy/index.ts';
import { handOverHook, hostsOf } from '../keepalived/index.ts';
import { withConnectionsTo } from './connections.ts';
import { isServer, switchDrain, withDrain } from './servers.ts';

const RETURN_SECONDS = 120;

/**
 * Takes a node out of the traffic for the time of its reboot. Nothing is written, so an operator's own drain outlasts
 * it; and after `leaseSeconds` each balancer ends it by itself, in case the controller has died.
 */
export function drainHooks(node: Node, inventory: Inventory, drainSeconds: number, leaseSeconds: number): Hook[] {
  const balancer = balancerOf(inventory);
  const { service, nodes } = balancer;
  const { vips = [] } = inventory;
  // An HAProxy that was stopped has forgotten the drain, and must stay stopped.
  const isRunning = commandLine('systemctl', '--quiet', 'is-active', service.unit);
  const resume = `${isRunning} || exit 0\n${switchDrain(service, node).script}`;
  const keep = withDrain(service, node, shellScript('tasks/traffic/shell/keep-drained.sh'));
  const onBalancer = (script: string): string => withDrain(service, node, withConnectionsTo(node, script));
  const script = (verb: string, ...args: (string | number)[]): string =>
    onBalancer(shellScript('tasks/traffic/shell/drain.sh', verb, resume, ...args));
  const fromBalancers: Hook = {
    on: nodes.map(({ name }) => name),
    before: {
      label: 'drain its traffic',
      script: script('drain', drainSeconds, keep, drainSeconds + leaseSeconds),
    },
    after: { label: 'resume its traffic', script: script('resume', RETURN_SECONDS) },
    timeoutSeconds: drainSeconds + RETURN_SECONDS + 30,
    remedy: '`provision status` shows the backends. `drain: false` reboots without regard to them.',
  };
  const closing: Hook = {
    on: fromBalancers.on,
    before: {
      label: 'close its connections',
      script: onBalancer(shellScript('tasks/traffic/shell/close-connections.sh')),
    },
    timeoutSeconds: RETURN_SECONDS,
    isLast: true,
  };
  return [
    ...(isServer(node, balancer) && nodes.length > 0 ? [fromBalancers, closing] : []),
    ...(hostsOf(vips).includes(node) ? [handOverHook(node, vips)] : []),
  ];
}

/** The balancers on which `drainHooks` run. */
export function drainPeers(inventory: Inventory): Node[] {
  return balancerOf(inventory).nodes;
}
