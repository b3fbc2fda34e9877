import type { Node, Vip } from '../../lib/task-api.ts';
import type { Standing } from './facts.ts';

export interface Fault {
  message: string;
  remedy: string;
}

export interface Holding {
  holders: string[];
  /** Set unless there is exactly one holder, or a good reason for none. */
  fault?: Fault;
}

const APPLY = 'Run `provision apply`.';

/** Why a host cannot take a VIP right now. Only Keepalived's own word counts as evidence that it can. */
export function obstacleOf(standing: Standing, ip: string, name: string): Fault | undefined {
  const { running, drained, heldBack, passesCheck, survey } = standing;
  const { verdict, state, missing } = survey.vips[ip] ?? {};
  const because = (message: string, remedy = APPLY): Fault => ({ message, remedy });
  if (drained && running) return because('it is drained', `Run \`provision traffic resume ${name}\`.`);
  if (missing) return because(missing, `Fix the network of ${name}.`);
  if (!running) return because('Keepalived is not running');
  if (heldBack.includes(ip)) return because('it is held back by a change that did not finish');
  if (!passesCheck) return because('its health check fails');
  if (verdict === 'ready') return undefined;
  if (verdict === 'dead') return because('Keepalived hangs');
  if (!survey.answered)
    return because(
      'its state is unknown, since Keepalived did not report it',
      `See \`journalctl -u keepalived\` on ${name}. It reports through a file in /tmp.`,
    );
  if (state === undefined) return because('Keepalived has no instance for it');
  if (state === 'DEAF') return because('Keepalived has no socket for its adverts');
  return because(state === 'MASTER' ? 'Keepalived has lost the address' : `Keepalived is in the state ${state}`);
}

/** `standings` has no entry for a host that could not be asked. `balancers` are the nodes that run HAProxy. */
export function judgeHolding({ ip, hosts }: Vip, standings: Map<string, Standing>, balancers: Node[]): Holding {
  const known = hosts.flatMap(({ node }) => {
    const standing = standings.get(node.name);
    return standing ? [{ node, standing, obstacle: obstacleOf(standing, ip, node.name) }] : [];
  });
  const holders = [...standings].filter(([, { addresses }]) => addresses.includes(ip)).map(([name]) => name);
  const complaint = known.find(({ standing }) => standing.complaint)?.standing.complaint;
  const logged = complaint ? `; Keepalived logs "${complaint}"` : '';
  if (holders.length > 1) {
    const message = `${holders.toSorted().join(' and ')} hold ${ip} at once${logged}`;
    return { holders, fault: { message, remedy: splitRemedy(ip, holders.toSorted(), standings, complaint) } };
  }
  // A host that cannot be asked may be the holder; and an API server need not be up before the cluster exists.
  const awaitsCluster = known.every(
    ({ node, standing }) => standing.running && !standing.passesCheck && !balancers.includes(node),
  );
  if (holders.length === 1 || known.length < hosts.length || awaitsCluster) return { holders };
  const ready = known.filter(({ obstacle }) => !obstacle);
  if (ready.length > 0) {
    const stranger = ready
      .map(({ standing }) => standing.survey.vips[ip]?.master)
      .find((master) => master && !known.some(({ standing }) => standing.addresses.includes(master)));
    const remedy = stranger
      ? `They last heard ${stranger}, which is none of them, advertise the same router id: set routerId for ${ip}, or stop that machine's VRRP.`
      : 'See `journalctl -u keepalived` on them.';
    return { holders, fault: { message: `nobody holds ${ip}, although its hosts are ready${logged}`, remedy } };
  }
  const reasons = known.map(({ node, obstacle }) => `${node.name}: ${obstacle?.message}`).join('; ');
  const remedy = [...new Set(known.map(({ obstacle }) => obstacle?.remedy))].join(' ');
  return { holders, fault: { message: `nobody holds ${ip}, and nobody can (${reasons})`, remedy } };
}

function splitRemedy(ip: string, holders: string[], standings: Map<string, Standing>, complaint?: string): string {
  const views = holders.map((name) => {
    const { running, survey } = standings.get(name) as Standing;
    return { name, running, answered: survey.answered, ...survey.vips[ip] };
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
