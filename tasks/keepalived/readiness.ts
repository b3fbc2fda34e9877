// The evidence on whether a node could hold a VIP. Status, the guards, `apply` and the node's own watch all go by it.
import { defineFact, field, probe, type Static, shellScript } from '../../lib/task-api.ts';
import {
  CHECK_SCRIPTS,
  CONFIG,
  DRAINED_FILE,
  HAPROXY_DOWN_FILE,
  HOLD_PREFIX,
  OFFLINE_PREFIX,
  TRACKERS_MARK,
} from './paths.ts';

const { flag, mapOf, object, optional, text } = field;

const vipSchema = object({
  /** One of those of `judge` in shell/readiness.sh, or that of shell/own-trackers.sh. */
  verdict: text(),
  interface: optional(text()),
  isHeld: flag(),
  /** As Keepalived itself tells it. */
  state: optional(text()),
  /** Whose adverts a standby hears. */
  master: optional(text()),
  /** What the network lacks. */
  missing: optional(text()),
});

const readinessSchema = object({ answered: flag(), vips: mapOf(vipSchema) });
export type Readiness = Static<typeof readinessSchema>;

/** A script that may call the functions of shell/readiness.sh. */
export function withReadiness(script: string): string {
  const marks = [DRAINED_FILE, HOLD_PREFIX, HAPROXY_DOWN_FILE, OFFLINE_PREFIX];
  return [
    shellScript('tasks/keepalived/shell/network.sh', CONFIG),
    shellScript('tasks/keepalived/shell/instances.sh'),
    shellScript('tasks/keepalived/shell/readiness.sh', ...marks, ...Object.values(CHECK_SCRIPTS)),
    script,
  ].join('\n');
}

/**
 * For those who would mend Keepalived. A rollout's gate goes without it: there, a tracker that fails on a standby must
 * stop the change before it reaches the holder.
 */
export const ownTrackers = (): string => shellScript('tasks/keepalived/shell/own-trackers.sh', TRACKERS_MARK);

export const readiness = defineFact({
  name: 'vrrp-instances',
  schema: readinessSchema,
  probe: probe(withReadiness(`${ownTrackers()}\nsettled_survey\nprintf '%s\\n' "$found"`), parseReadiness),
  assume: () => ({ answered: false, vips: {} }),
});

export function couldHold(ips: string[]): string {
  return withReadiness(shellScript('tasks/keepalived/shell/could-hold.sh', ...ips));
}

/** Looks up to `tries` times, five a second. */
export function standsBy(tries: number): string {
  return withReadiness(shellScript('tasks/keepalived/shell/stands-by.sh', tries));
}

export function parseReadiness(output: string): Readiness {
  const known = (word: string | undefined): string | undefined => (word && word !== '-' ? word : undefined);
  const rows = [...output.matchAll(/^(\w+) (\S+) (\S+) (held|free) (\S+) (\S+) ?(.*)$/gm)];
  return {
    answered: /^answered$/m.test(output),
    vips: Object.fromEntries(
      rows.map(([, verdict = '', ip = '', device, holding, state, master, missing]) => [
        ip,
        {
          verdict,
          interface: known(device),
          isHeld: holding === 'held',
          state: known(state),
          master: known(master),
          missing: known(missing),
        },
      ]),
    ),
  };
}
