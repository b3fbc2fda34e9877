import { randomBytes } from 'node:crypto';
import { allProbes, groupBy, type Node, unique } from '../../lib/task-api.ts';
import { connect, REFUSED } from './connect.ts';
import type { Link, Outcome } from './links.ts';
import { type Collected, collect, labelOf, listenerFor, sendPackets, startListeners } from './listeners.ts';
import { isListening } from './sockets.ts';
import type { Ask, Survey } from './survey.ts';

// Longer than two lost SYNs, and than the 3 s after which the kernel gives up on a neighbour.
const CONNECT_SECONDS = 4;
const LISTEN_SECONDS = 60;

type Numbered = Link & { id: number };

/** All that the two nodes of a link have said about it. */
export interface Evidence {
  /** A program of the node had the port before the check began. */
  wasTaken: boolean;
  /** "ready", or why it did not start. Undefined if none was started. */
  listener: string | undefined;
  /** What the source did: "open" or "sent" at best. */
  attempt: string | undefined;
  collected: Collected | undefined;
  label: string;
}

/** Four exchanges with each node, however many links there are. */
export async function tryLinks(given: Link[], { machines }: Survey, ask: Ask): Promise<Map<Link, Outcome>> {
  const run = randomBytes(6).toString('hex');
  const all = given.flatMap((link) => (link.baseline ? [link.baseline, link] : link));
  const links = all.map((link, id): Numbered => ({ ...link, id }));
  const [bySource, byTarget] = [groupBy(links, ({ from }) => from), groupBy(links, ({ to }) => to)];
  const wasTaken = ({ to, over }: Link): boolean =>
    'port' in over && isListening(machines.get(to)?.sockets ?? [], to.address, over);
  const needy = groupBy(
    links.filter((link) => !link.obstacle && !wasTaken(link)),
    ({ to }) => to,
  );

  const started = await ask([...needy.keys()], (node) =>
    startListeners(run, unique(needy.get(node)?.map(listenerFor) ?? []), LISTEN_SECONDS + machines.size),
  );
  const listenerOf = (link: Link): string | undefined => started.get(link.to)?.get(listenerFor(link));
  const packets = (some: Numbered[] = []): Numbered[] =>
    some.filter((link) => link.over.protocol !== 'tcp' && listenerOf(link) === 'ready');
  const targetsOf = (node: Node): Parameters<typeof connect>[0] =>
    (bySource.get(node) ?? []).flatMap(({ id, to: { address }, over }) =>
      over.protocol === 'tcp' ? { id, address, port: over.port } : [],
    );
  const tried = await ask(
    [...bySource.keys()],
    (node) => allProbes([sendPackets(run, packets(bySource.get(node))), connect(targetsOf(node), CONNECT_SECONDS)]),
    'Try the network',
  );
  // One may get lost. And a firewall that tracks connections lets VRRP in once its node has sent some, as for Keepalived.
  const sent = await ask([...bySource.keys()], (node) => sendPackets(run, packets(bySource.get(node))));
  const collected = await ask([...byTarget.keys()], (node) =>
    collect(
      run,
      packets(byTarget.get(node)).map(({ id }) => labelOf(run, id)),
    ),
  );

  const outcomes = links.map((link) =>
    judgeLink(link, {
      wasTaken: wasTaken(link),
      listener: listenerOf(link),
      attempt:
        link.over.protocol === 'tcp'
          ? tried.get(link.from)?.[1].get(link.id)
          : sent.get(link.from)?.first(`${link.id}`),
      collected: collected.get(link.to),
      label: labelOf(run, link.id),
    }),
  );
  const byLink = new Map(all.map((link, id) => [link, outcomes[id] as Outcome]));
  const isBlind = (link: Link): boolean =>
    link.baseline !== undefined && [link, link.baseline].every((each) => byLink.get(each)?.status === 'failed');
  const blind = untried('no ping arrives, whatever its size');
  return new Map(given.map((link) => [link, isBlind(link) ? blind : (byLink.get(link) as Outcome)]));
}

export function judgeLink(link: Link, evidence: Evidence): Outcome {
  const { from, to, over } = link;
  const { wasTaken, listener, attempt, collected, label } = evidence;
  if (attempt === 'open' || collected?.labels.has(label)) return { status: 'ok' };
  if (!collected) return untried('the connection to the node was lost');
  if (over.protocol === 'tcp') {
    if (attempt === undefined) return untried(`${from.name} has no bash, or its connection was lost`);
    // A closed port refuses as some firewalls do, so that counts only if something has listened throughout.
    const hasListened = (wasTaken || listener === 'ready') && isListening(collected.sockets, to.address, over);
    if (attempt !== REFUSED || hasListened) return { status: 'failed', cause: attempt };
    return untried(`no firewall drops it, but one might reject it: ${whyUnheard(link, evidence)}`);
  }
  if (wasTaken) return untried('it is in use, and UDP gives no answer to tell by');
  if (listener !== 'ready' || !collected.hasLasted) return untried(whyUnheard(link, evidence));
  if (attempt !== 'sent') return untried(`${from.name} could not send: ${attempt ?? 'its connection was lost'}`);
  return { status: 'failed', cause: 'nothing arrives' };
}

function whyUnheard({ obstacle }: Link, { wasTaken, listener }: Evidence): string {
  if (wasTaken || listener === 'ready') return 'the listener ended too early';
  if (listener === undefined) return `nothing listens, and no listener is started ${obstacle}`;
  return `no listener could be started: ${listener}`;
}

function untried(cause: string): Outcome {
  return { status: 'skipped', cause };
}
