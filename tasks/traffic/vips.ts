// A node as a host of VIPs. An operator's drain is a file, and so outlasts a reboot.
import { file, mapProbe, type Node, type NodeContext, type Resource, type Vip } from '../../lib/task-api.ts';
import {
  awaitAddresses,
  DRAINED_FILE,
  drainedFile,
  hostStateFact,
  hostsOf,
  keepalived,
  keepRequestsHook,
  whyNotReady,
} from '../keepalived/index.ts';

const HAND_OVER_SECONDS = 10;

/** The file that keeps a host from its VIPs, or lets it stand by again. */
export function handOverFile(node: Node, vips: Vip[], drain: boolean): Resource {
  const ips = vips.map(({ ip }) => ip);
  // After a rollback the file is 0 again, and there is nothing to wait for.
  const script = `grep -q 1 ${DRAINED_FILE} || exit 0\n${awaitAddresses('gone', HAND_OVER_SECONDS, ips)}`;
  const notify = drain ? [{ verb: 'hand over', subject: ips.join(', '), script }] : [];
  const mark = file({ path: DRAINED_FILE, content: drainedFile(drain), ownedBy: keepalived.name, notify });
  if (!drain) return mark;
  const around = [keepRequestsHook(node, vips)];
  return { ...mark, look: (record) => mapProbe(mark.look(record), (found) => found && { ...found, around }) };
}

export function isLastHost(target: Node, vip: Vip, { factOf }: NodeContext<unknown>): boolean {
  const ready = hostsOf([vip]).filter((node) => {
    const found = factOf(node, hostStateFact);
    return found && !whyNotReady(found, vip.ip, node.name);
  });
  if (ready.some((node) => node !== target)) return false;
  return ready.length > 0 || factOf(target, hostStateFact)?.addresses.includes(vip.ip) === true;
}
