import {
  type Action,
  command,
  commandLine,
  file,
  type NodeContext,
  type Resource,
  reloadSystemd,
  service,
  shellScript,
} from '../../lib/task-api.ts';
import { type Balancer, reviveHaproxy, withAdmin } from '../haproxy/index.ts';
import { vrrp } from './facts.ts';
import { TRACKER_FAILS } from './holders.ts';
import { LEAVERS_STOPPED, needs } from './ordering.ts';
import { HEADER, WATCH_SCRIPT, WATCH_UNIT } from './paths.ts';
import { ownTrackers, readiness, standsBy, withReadiness } from './readiness.ts';
import { shares } from './transition.ts';

type Context = NodeContext<{ balancer: Balancer }>;

const UNIT = `${HEADER}
[Unit]
Description=Keeps Keepalived in step with the network
Before=keepalived.service
StartLimitIntervalSec=0

[Service]
ExecStartPre=-/bin/sh ${WATCH_SCRIPT} start
ExecStart=/bin/sh ${WATCH_SCRIPT} watch
ExecStopPost=-/bin/sh ${WATCH_SCRIPT} stop
SyslogIdentifier=${WATCH_UNIT}
Restart=always
RestartSec=1

[Install]
WantedBy=multi-user.target
`;

// It carries no traffic, so its restart needs no wave.
const restartWatch: Action = {
  verb: 'restart',
  subject: WATCH_UNIT,
  unit: WATCH_UNIT,
  script: commandLine('systemctl', 'try-restart', WATCH_UNIT),
};

/** The service with which a node heals by itself. shell/watch.sh says how. */
export function watchResources(context: Context, hasTrackers: boolean): Resource[] {
  const { node, vips = [] } = context;
  const { balancer } = context.settings;
  const unshared = vips.filter(({ hosts }) => hosts.every((host) => host.node === node)).map(({ ip }) => ip);
  const hasPeer = vips.some((vip) => shares(node, vip));
  const hang = withAdmin(balancer.service, shellScript('tasks/keepalived/shell/hang.sh'));
  const parts = [
    ...(hasTrackers ? [ownTrackers()] : []),
    ...(hasPeer && balancer.nodes.includes(node) ? [`${hang}\n[ "$mode" != watch ] || watch_haproxy &`] : []),
    shellScript('tasks/keepalived/shell/reset-connections.sh', ...unshared.toSorted()),
    shellScript('tasks/keepalived/shell/watch.sh'),
  ];
  const script = `#!/bin/sh\n${HEADER}\nmode=$1\n${withReadiness(parts.join('\n'))}`;
  return [
    file({
      path: `/etc/systemd/system/${WATCH_UNIT}.service`,
      content: UNIT,
      needs,
      notify: [reloadSystemd, restartWatch],
    }),
    file({
      path: WATCH_SCRIPT,
      content: script,
      summary: 'the script that keeps Keepalived in step with the network',
      needs,
      notify: [restartWatch],
    }),
    // The watch may be stopped first, as on a node that is retired.
    file({
      path: '/etc/systemd/system/keepalived.service.d/provision-reset.conf',
      content: `${HEADER}\n[Service]\nExecStopPost=-+/bin/sh ${WATCH_SCRIPT} reset\n`,
      needs,
      notify: [reloadSystemd],
    }),
    service({ unit: WATCH_UNIT, needs, releases: [LEAVERS_STOPPED], stopsHitless: true }),
  ];
}

/** For a node that has all its files and units, and yet could not take over. */
export function repairSteps({ node, fact, settings: { balancer } }: Context): Resource[] {
  const { isOurs, running } = fact(vrrp);
  if (!isOurs || !running) return [];
  const ipsWith = (...verdicts: string[]): string[] =>
    Object.entries(fact(readiness).vips).flatMap(([ip, { verdict }]) => (verdicts.includes(verdict) ? ip : []));
  const stuck = ipsWith('stuck', 'dead');
  const mend = command({
    name: `mend Keepalived, which could not take over ${stuck.join(', ')}`,
    script: `${withReadiness(shellScript('tasks/keepalived/shell/mend.sh'))}\n${standsBy(75)}`,
    disruptive: stuck.some((ip) => fact(readiness).vips[ip]?.isHeld),
    needs,
  });
  const haproxyFails = ipsWith('unhealthy').length > 0 && balancer.nodes.includes(node);
  return [...(haproxyFails ? [reviveHaproxy(balancer.service, needs)] : []), ...(stuck.length > 0 ? [mend] : [])];
}

/** What no run can mend. */
export function networkWarnings({ fact }: Context): string[] {
  return Object.entries(fact(readiness).vips).flatMap(([ip, { verdict, missing }]) => {
    const cause = verdict === 'tracked' ? TRACKER_FAILS : missing;
    return cause ? `it cannot hold ${ip} while ${cause}` : [];
  });
}
