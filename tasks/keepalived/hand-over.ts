// A host leaves its VIPs to the others for the time of a reboot or an upgrade.
import { type Hook, type Node, shellScript, type Vip } from '../../lib/task-api.ts';
import { withReadiness } from './readiness.ts';
import { hostsOf } from './transition.ts';

const RETURN_SECONDS = 120;

export function handOverHook({ name }: Node): Hook {
  const script = (verb: string): string => withReadiness(shellScript('tasks/keepalived/shell/hand-over.sh', verb));
  return {
    on: [name],
    before: { label: 'hand over its VIPs', script: script('leave') },
    after: { label: 'stand by for its VIPs again', script: script('return') },
    timeoutSeconds: RETURN_SECONDS,
  };
}

/** These packages restart their services. A VIP's only host has nobody to hand over to. */
export function upgradeHook(node: Node, vips: Vip[], mayReplace: (name: string) => boolean): Hook | undefined {
  const own = vips.filter((vip) => hostsOf([vip]).includes(node));
  const hasPeers = own.length > 0 && own.every((vip) => hostsOf([vip]).length > 1);
  return hasPeers && ['haproxy', 'keepalived'].some(mayReplace) ? handOverHook(node) : undefined;
}
