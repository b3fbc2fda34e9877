import {
  allProbes,
  commandLine,
  groupBy,
  mapProbe,
  type Node,
  type Probe,
  type Problem,
  probe,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import {
  disagreementsOf,
  isInMaintenance,
  pathsOf,
  problemOf,
  runningMode,
  type ServerHealth,
  type Service,
  type SwitchState,
  switchesFact,
  type WrongAnswer,
} from '../haproxy/index.ts';

/** A balancer's switch files, and what its HAProxy goes by. */
export interface Switched {
  switches: SwitchState;
  runningMode: string | undefined;
}

export interface Maintenance {
  mode: 'on' | 'off' | 'mixed' | 'unknown';
  on: string[];
  off: string[];
  message?: string;
}

export interface Backend {
  name: string;
  up: string[];
  drained: string[];
  down: string[];
}

type Named<T> = T & { name: string };

export function switchedProbe(service: Service): Probe<Switched> {
  return mapProbe(allProbes([switchesFact(service).probe, runningMode(service)]), ([switches, mode]) => ({
    switches,
    runningMode: mode,
  }));
}

/** Those of the units that would not start at boot. */
export function disabledUnits(units: string[]): Probe<string[]> {
  return probe(commandLine('systemctl', 'show', '--property', 'UnitFileState', '--', ...units), (output) => {
    const states = output.split('\n').filter(Boolean);
    return units.filter((_, index) => /=(disabled|masked|linked|enabled-runtime)/.test(states[index] ?? ''));
  });
}

export function maintenanceOf(balancers: Named<Pick<Switched, 'switches'>>[]): Maintenance {
  const known = balancers.filter(({ switches }) => isInMaintenance(switches) || !switches.unreadable?.includes('map'));
  const namesWhere = (isOn: boolean): string[] =>
    known.filter(({ switches }) => isInMaintenance(switches) === isOn).map(({ name }) => name);
  const [on, off] = [namesWhere(true), namesWhere(false)];
  const mode = on.length > 0 ? (off.length > 0 ? 'mixed' : 'on') : off.length > 0 ? 'off' : 'unknown';
  return { mode, on, off, message: balancers.find(({ name }) => on.includes(name))?.switches.message };
}

/** Without `servers`, only what concerns maintenance. */
export function switchProblems(balancers: Named<Switched>[], service: Service, servers?: Node[]): Problem[] {
  const problems: Problem[] = disagreementsOf(balancers, servers ?? []).map(({ message, remedy }) => ({
    message,
    remedy,
  }));
  const { mode, on, off } = maintenanceOf(balancers);
  // A balancer that provision has not set up yet has no part in the counters.
  if (mode === 'mixed' && !problems.some(({ message }) => message.startsWith('maintenance is on')))
    problems.push({
      message: `maintenance is on at ${on.join(', ')} and off at ${off.join(', ')}`,
      remedy: 'Run `provision apply`.',
    });
  for (const { name, switches, runningMode: running } of balancers) {
    for (const file of (switches.unreadable ?? []).filter((kind) => servers || kind === 'map'))
      problems.push({
        message: `${file === 'map' ? 'the maintenance mode' : 'what is drained'} is unknown at ${name}: ${pathsOf(service)[file]} is missing or damaged`,
        remedy: 'Run `provision apply`, which takes the switches from its peers.',
      });
    if (switches.installed && running && (running === 'on') !== switches.maintenance)
      problems.push({
        message: `HAProxy on ${name} runs with maintenance ${running}, against its switch file`,
        remedy: `Run \`systemctl reload ${service.unit}\` there.`,
      });
  }
  return problems;
}

export function serverProblems(
  balancers: Named<Switched & { servers: ServerHealth[] | undefined }>[],
  { unit }: Service,
): Problem[] {
  return balancers.flatMap(({ name, switches, servers }): Problem[] => {
    if (!servers) {
      const remedy = `Run \`provision apply\`, or see \`systemctl status ${unit}\` there.`;
      return [{ message: `HAProxy does not answer on ${name}`, remedy }];
    }
    const served = servers.filter(({ server, isDrained }) => !isDrained && switches.drained.includes(server));
    return unique(served.map(({ server }) => server)).map((server) => ({
      message: `HAProxy on ${name} sends traffic to ${server}, which is drained`,
      remedy: `Run \`provision apply\`, and then \`systemctl reload ${unit}\` there.`,
    }));
  });
}

export function backendProblems(backends: Backend[], wrongAnswers: WrongAnswer[] = []): Problem[] {
  return backends.flatMap(({ name, up, down, drained }): Problem[] => {
    // A route, whose name has an "@", may have weight 0 on purpose.
    if (up.length + down.length === 0 && !name.includes('@'))
      return [
        { message: `${name}: every server is drained`, remedy: `Run \`provision traffic resume ${drained[0]}\`.` },
      ];
    const answering = wrongAnswers
      .filter(({ frontend }) => frontend === name)
      .map((wrong) => ({ ...wrong, servers: wrong.servers.filter((server) => down.includes(server)) }))
      .filter(({ servers }) => servers.length > 0);
    const causes = uniqueBy(answering.map(problemOf), ({ message }) => message);
    const silent = down.filter((server) => !answering.some(({ servers }) => servers.includes(server)));
    if (silent.length === 0) return causes;
    const message = `${name}: ${silent.join(', ')} ${silent.length === 1 ? 'fails its' : 'fail their'} health check`;
    const isAbsent = up.length === 0 && causes.length === 0;
    return [...causes, { message, remedy: isAbsent ? 'Before the cluster is created, that is expected.' : undefined }];
  });
}

// A server is down as soon as one balancer says so. A drained one may be down: that is what drains are for.
export function backendsOf(servers: ServerHealth[]): Backend[] {
  return [...groupBy(servers, ({ backend }) => backend)].map(([name, views]) => {
    const namesWhere = (test: (view: ServerHealth) => boolean): string[] =>
      unique(views.filter(test).map(({ server }) => server));
    const drained = namesWhere(({ isDrained }) => isDrained);
    const down = namesWhere(({ isUp, server }) => !isUp && !drained.includes(server));
    return { name, up: namesWhere(({ server }) => !drained.includes(server) && !down.includes(server)), drained, down };
  });
}
