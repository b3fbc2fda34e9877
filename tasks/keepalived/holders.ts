import { type ClusterContext, liveFact, type Node, type Vip } from '../../lib/task-api.ts';
import { type HostState, readHostState } from './facts.ts';

type Fault = Record<'message' | 'remedy', string>;

interface Holding {
  /** The hosts that could be asked. */
  known: { node: Node; hostState: HostState; blocker: Fault | undefined }[];
  holders: string[];
  /** Set unless there is exactly one holder, or a good reason for none. */
  fault?: Fault;
}

const APPLY = 'Run `provision apply`.';
export const TRACKER_FAILS = 'something that its raw lines track has failed';

/** Read at the start of a drain. */
export const hostStateFact = liveFact('vrrp-host-state', readHostState);

/** Whether an operator has drained the last host that could hold the VIP, which takes --force. */
export function isDrainedAway(
  { ip, hosts }: Vip,
  now: Map<string, HostState>,
  { factOf }: ClusterContext<unknown>,
): boolean {
  const others = hosts.filter(({ node }) => !now.get(node.name)?.drained);
  const wasNotReady = (node: Node): boolean => {
    const before = factOf(node, hostStateFact);
    return before !== undefined && whyNotReady(before, ip, node.name) !== undefined;
  };
  const isHeld = [...now.values()].some(({ addresses }) => addresses.includes(ip));
  return !isHeld && others.length < hosts.length && others.every(({ node }) => wasNotReady(node));
}

/** Why a host cannot take a VIP right now. Only Keepalived's own word counts as evidence that it can. */
export function whyNotReady(hostState: HostState, ip: string, name: string): Fault | undefined {
  const { running, drained, heldBack, passesCheck, readiness } = hostState;
  const { verdict, state, missing } = readiness.vips[ip] ?? {};
  const because = (message: string, remedy = APPLY): Fault => ({ message, remedy });
  if (drained && running) return because('it is drained', `Run \`provision traffic resume ${name}\`.`);
  if (missing) return because(missing, `Fix the network of ${name}.`);
  if (!running) return because('Keepalived is not running');
  if (heldBack.includes(ip)) return because('it is held back by a change that did not finish');
  if (!passesCheck) return because('its health check fails');
  if (verdict === 'ready') return undefined;
  if (verdict === 'dead') return because('Keepalived hangs');
  if (verdict === 'tracked') return because(TRACKER_FAILS, `See \`journalctl -u keepalived\` on ${name}.`);
  if (!readiness.answered)
    return because(
      'its state is unknown, since Keepalived did not report it',
      `See \`journalctl -u keepalived\` on ${name}. It reports through a file in /tmp.`,
    );
  if (state === undefined) return because('Keepalived has no instance for it');
  if (state === 'DEAF') return because('Keepalived has no socket for its adverts');
  return because(state === 'MASTER' ? 'Keepalived has lost the address' : `Keepalived is in the state ${state}`);
}

/** `hostStates` has no entry for a host that could not be asked. `balancers` are the nodes that run HAProxy. */
export function judgeHolding({ ip, hosts }: Vip, hostStates: Map<string, HostState>, balancers: Node[]): Holding {
  const known = hosts.flatMap(({ node }) => {
    const hostState = hostStates.get(node.name);
    return hostState ? [{ node, hostState, blocker: whyNotReady(hostState, ip, node.name) }] : [];
  });
  const holders = [...hostStates].filter(([, { addresses }]) => addresses.includes(ip)).map(([name]) => name);
  const complaint = known.find(({ hostState }) => hostState.complaint)?.hostState.complaint;
  const logged = complaint ? `; Keepalived logs "${complaint}"` : '';
  if (holders.length > 1) {
    const message = `${holders.toSorted().join(' and ')} hold ${ip} at once${logged}`;
    return { known, holders, fault: { message, remedy: splitRemedy(ip, holders.toSorted(), hostStates, complaint) } };
  }
  // A host that cannot be asked may be the holder; and an API server need not be up before the cluster exists.
  const awaitsCluster = known.every(
    ({ node, hostState }) => hostState.running && !hostState.passesCheck && !balancers.includes(node),
  );
  if (holders.length === 1 || known.length < hosts.length || awaitsCluster) return { known, holders };
  const ready = known.filter(({ blocker }) => !blocker);
  if (ready.length > 0) {
    const stranger = ready
      .map(({ hostState }) => hostState.readiness.vips[ip]?.master)
      .find((master) => master && !known.some(({ hostState }) => hostState.addresses.includes(master)));
    const remedy = stranger
      ? `They last heard ${stranger}, which is none of them, advertise the same router id: set routerId for ${ip}, or stop that machine's VRRP.`
      : 'See `journalctl -u keepalived` on them.';
    return { known, holders, fault: { message: `nobody holds ${ip}, although its hosts are ready${logged}`, remedy } };
  }
  const reasons = known.map(({ node, blocker }) => `${node.name}: ${blocker?.message}`).join('; ');
  const remedy = [...new Set(known.map(({ blocker }) => blocker?.remedy))].join(' ');
  return { known, holders, fault: { message: `nobody holds ${ip}, and nobody can (${reasons})`, remedy } };
}

function splitRemedy(ip: string, holders: string[], hostStates: Map<string, HostState>, complaint?: string): string {
  const views = holders.map((name) => {
    const { running, readiness } = hostStates.get(name) as HostState;
    return { name, running, answered: readiness.answered, ...readiness.vips[ip] };
  });
  const stopped = views.find(({ running }) => !running);
  if (stopped) return `Keepalived does not run on ${stopped.name}: remove the address there.`;
  const broken = views.find(({ verdict, state }) => verdict === 'dead' || state === 'DEAF');
  if (broken) return `Keepalived on ${broken.name} reads no adverts. ${APPLY}`;
  const stray = views.find(({ answered, state }) => answered && state !== 'MASTER');
  if (stray)
    return `Keepalived on ${stray.name} does not claim it, so something else put the address there: remove it.`;
  const offline = views.find(({ missing }) => missing);
  if (offline) return `On ${offline.name}, ${offline.missing}: fix its network.`;
  if (complaint) return "They reject each other's adverts: run `provision apply` on all of them.";
  return views.every(({ answered }) => answered)
    ? 'Keepalived is MASTER on each, so their adverts do not arrive: VRRP (IP protocol 112) must pass between them.'
    : 'See `journalctl -u keepalived` on them.';
}
