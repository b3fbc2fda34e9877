// A host leaves its VIPs to the others for the time of a reboot or an upgrade.
import { familyOf, type Hook, type Node, shellScript, type Vip } from '../../lib/task-api.ts';
import { withReadiness } from './readiness.ts';
import { hostsOf, shares } from './transition.ts';

const RETURN_SECONDS = 120;

/** Lets the requests that are under way finish when the node leaves its VIPs. */
export function keepRequestsHook(node: Node, vips: Vip[]): Hook {
  const moving = vips.filter(
    (vip) => shares(node, vip) && [vip.ip, node.address].every((address) => familyOf(address) === 4),
  );
  const keep = shellScript('tasks/keepalived/shell/keep-requests.sh', node.address, ...moving.map(({ ip }) => ip));
  const prelude = {
    on: hostsOf(moving).map(({ name }) => name),
    script: shellScript('tasks/keepalived/shell/start-keeping.sh', `mode=$1\n${keep}`),
  };
  return { on: [node.name], timeoutSeconds: RETURN_SECONDS, prelude };
}

export function handOverHook(node: Node, vips: Vip[]): Hook {
  const script = (verb: string): string => withReadiness(shellScript('tasks/keepalived/shell/hand-over.sh', verb));
  return {
    ...keepRequestsHook(node, vips),
    before: { label: 'hand over its VIPs', script: script('leave') },
    after: { label: 'stand by for its VIPs again', script: script('return') },
  };
}

/** These packages restart their services. A VIP's only host has nobody to hand over to. */
export function upgradeHook(node: Node, vips: Vip[], mayReplace: (name: string) => boolean): Hook | undefined {
  const own = vips.filter((vip) => hostsOf([vip]).includes(node));
  const hasPeers = own.length > 0 && own.every((vip) => shares(node, vip));
  return hasPeers && ['haproxy', 'keepalived'].some(mayReplace) ? handOverHook(node, vips) : undefined;
}
