// Ansible's handlers: steps that run at a flush, in the order in which they are defined.
import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { actionName } from '../../resources/resource.ts';
import { suggest } from '../../suggest.ts';
import type { Item } from '../read/model.ts';
import { inside } from './frame.ts';
import { Iteration } from './iteration.ts';
import {
  type Handler,
  type Host,
  isTask,
  type Member,
  type Outcome,
  type PlayState,
  type QueuedStep,
} from './model.ts';
import { actionOf, finalActionOf, handlersCalled } from './notify.ts';
import { anyChanged } from './outcomes.ts';
import { queueRecord } from './queue-step.ts';
import type { Place } from './scopes.ts';
import type { Walk } from './state.ts';
import { knowing, sideBySide, Unknown, type Walking } from './waiting.ts';

export type WalkItems = (items: Item[], members: Member[], play: PlayState, walk: Walk) => Walking;

/** Each runs once at most. One that is notified when its turn is over waits for the next flush. */
export function* flushHandlers(members: Member[], play: PlayState, walk: Walk, walkItems: WalkItems): Walking {
  const places = members.map((member) => ({
    ...member,
    play,
    walk,
    due: remember(play.due, member.host, () => new Map()),
  }));
  if (places.every(({ host, due }) => host.notified.size + due.size === 0)) return;
  if (walk.access.ask) yield ['compare'];
  const stretches = new Map<Host, object | undefined>();
  yield* sideBySide(places.map(collect));
  for (const handler of play.handlers) {
    const waiting = places.filter(({ host, due }) => due.has(handler) && walk.isActive(host));
    if (waiting.length === 0) continue;
    const verdicts = yield* sideBySide(
      waiting.map(({ due }) => knowing(walk.isApplying, () => anyChanged(due.get(handler) ?? []))),
    );
    for (const { due } of waiting) due.delete(handler);
    const called = waiting.flatMap((place, index) => {
      const verdict = verdicts[index];
      const together = verdict ? remember(stretches, place.host, () => joinLastSteps(place)) : undefined;
      return verdict ? (memberFor(handler, place, verdict, together) ?? []) : [];
    });
    yield* walkItems([handler.step], called, play, walk);
    for (const member of called) noteIfSkipped(handler, { ...member, play, walk });
    yield* sideBySide(places.map(collect));
  }
}

/** At the end of a play. The handlers that a host has left behind, as with `meta: end_host`, must not stay pending. */
export function* dropHandlers(members: Member[], play: PlayState, walk: Walk): Walking {
  for (const member of members.filter(({ host }) => !hasFailed(host, walk))) {
    const place = { ...member, play, walk, due: remember(play.due, member.host, () => new Map()) };
    yield* collect(place);
    for (const [handler, outcomes] of place.due) {
      const verdict = yield* knowing(walk.isApplying, () => anyChanged(outcomes));
      const frame = { ...handler.frame, handler: { action: actionOf(handler, place) } };
      if (verdict instanceof Unknown) walk.isComplete = false;
      else if (verdict) noteIfSkipped(handler, { ...place, frame });
    }
  }
}

function hasFailed(host: Host, { access }: Walk): boolean {
  return host.failure !== undefined || access.hasFailed?.(host.node) === true;
}

/** Turns the names that were notified into handlers. */
function* collect(place: Place & { due: Map<Handler, Outcome[]> }): Walking {
  const { host, walk, due, play } = place;
  const notified = [...host.notified];
  host.notified.clear();
  for (const [name, outcomes] of notified) {
    const handlers = handlersCalled(name, place);
    for (const handler of handlers) due.set(handler, [...(due.get(handler) ?? []), ...outcomes]);
    const verdict = handlers.length === 0 && (yield* knowing(walk.isApplying, () => anyChanged(outcomes)));
    const message = `a step notifies "${name}", and there is no such handler`;
    const remedy = suggest(
      name,
      play.handlers.flatMap(({ step }) => step.data.name ?? []),
    );
    if (verdict === true) walk.fail(host, { error: new NodeError(message, { remedy }) });
    else if (verdict) walk.warnings.push({ node: host.node, message });
  }
}

function memberFor(handler: Handler, place: Place, verdict: true | Unknown, together?: object): Member | undefined {
  const { host, walk, frame } = place;
  const action = finalActionOf(handler, place);
  if (walk.noRestart && action?.disruptive && !action.hitless) {
    walk.notes.push({
      node: host.node,
      message: `"${actionName(action)}" is left pending; an apply without --no-restart does it`,
    });
    return undefined;
  }
  const doubt = verdict instanceof Unknown ? verdict : frame.doubt;
  const { isGuarded, hasRescue } = frame;
  return { host, frame: { ...handler.frame, isGuarded, hasRescue, doubt, handler: { action, together } } };
}

/** The node has the handler as pending, and must learn that it is not due after all. */
function noteIfSkipped({ step }: Handler, place: Place): void {
  const { handler, doubt } = place.frame;
  if (!handler?.action || handler.isQueued || doubt || hasFailed(place.host, place.walk)) return;
  const iteration = new Iteration(step, { ...place, frame: inside(place.frame, step) });
  queueRecord(iteration, place.host.node, { action: 'skip', operations: [] }, { isQuiet: true });
}

/**
 * The files that call for a handler reach a node in the handler's wave, and are undone if it fails. That goes back only
 * to the last command, install or start, since other nodes may be waiting for those.
 */
function joinLastSteps({ host, walk }: Place): object | undefined {
  const queue = walk.queueOf(host.node);
  const start = queue.findLastIndex((queued) => isTask(queued) || !queued.isPlain || queued.isDelegated) + 1;
  const plain = queue.slice(start) as QueuedStep[];
  const first = plain.findIndex(({ awaits, verdict }) => awaits?.length && verdict !== 'unchanged');
  if (first === -1) return undefined;
  const together = {};
  for (const queued of plain.slice(first)) queued.together = together;
  return together;
}
