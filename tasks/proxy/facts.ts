import { defineFact, field, probe, type Static, shellScript, unique } from '../../lib/task-api.ts';
import { CONSUMERS, type Consumer, UNIT_CONSUMERS, UNITS_OF, unitsOf } from './consumers.ts';
import { destinationOf } from './dialects.ts';

const { choice, flag, integer, list, object, optional, text } = field;

const schema = object({
  sudo: flag(),
  apt: flag(),
  zypper: flag(),
  systemdVersion: optional(integer(1, 9999)),
  dnfFile: optional(text()),
  aptHosts: list(text()),
  dnfRepositories: list(object({ file: text(), id: text(), host: text() })),
  rivals: list(object({ consumer: choice(CONSUMERS), place: text() })),
});

export type ProxyFacts = Static<typeof schema>;

/** The node's package managers and repositories, and the proxy settings that someone else made. */
export const proxyFacts = defineFact({
  name: 'proxy',
  schema,
  probe: probe(shellScript('tasks/proxy/shell/facts.sh', ...unitsOf(CONSUMERS)), parseFacts),
  assume: () => ({ sudo: true, apt: true, zypper: false, aptHosts: [], dnfRepositories: [], rivals: [] }),
});

const SETS_A_PROXY = /https?[_-]?proxy"?\s*[=:]\s*["']?\w|\bproxy\s+"\w|proxy-?auto-?detect|^proxy\s*=\s*\w+:/i;
const SETS_EXCLUSIONS = /no[_-]?proxy"?\s*[=:]\s*["']?[\w.*]/i;

export function parseFacts(output: string): ProxyFacts {
  const has = (name: string): boolean => output.split('\n').includes(`has ${name}`);
  const facts: ProxyFacts = {
    sudo: has('sudo'),
    apt: has('apt'),
    zypper: has('zypper'),
    systemdVersion: Number(/^systemd (\d+)/m.exec(output)?.[1]) || undefined,
    dnfFile: /^dnf (.*)/m.exec(output)?.[1],
    aptHosts: [],
    dnfRepositories: [],
    rivals: [],
  };
  const loaders = new Map([...output.matchAll(/^loads (\S+) (.*)$/gm)].map(([, file, unitFile]) => [file, unitFile]));
  const withOwnProxy = new Set<string>();
  let isOurs = false;
  let section = '';
  for (const [, file = '', number, line = ''] of output.matchAll(/^(\/[^:\n]*):(\d+):(.*)$/gm)) {
    if (/^# (BEGIN|END) provision/.test(line)) isOurs = line.startsWith('# BEGIN');
    if (isOurs || /^\s*(#|;|\/\/)/.test(line)) continue;
    section = /^\s*\[(.+)\]/.exec(line)?.[1] ?? section;
    const hosts = [...line.matchAll(/https?:\/\/\S+/g)].flatMap(([url]) => destinationOf(url)?.host ?? []);
    if (file.startsWith('/etc/apt/sources.list')) {
      facts.aptHosts.push(...hosts);
    } else if (file.startsWith('/etc/yum.repos.d/')) {
      if (/^\s*proxy\s*=/.test(line)) withOwnProxy.add(section);
      else if (hosts[0]) facts.dnfRepositories.push({ file, id: section, host: hosts[0] });
    } else if (isRival(file, line)) {
      const isNamed = facts.rivals.some(({ place }) => place.startsWith(`${file}:`));
      if (!isNamed)
        facts.rivals.push({
          consumer: consumerOf(file) ?? consumerOf(loaders.get(file)) ?? 'systemd',
          place: `${file}:${number}`,
        });
    }
  }
  return {
    ...facts,
    aptHosts: unique(facts.aptHosts).toSorted(),
    dnfRepositories: facts.dnfRepositories.filter(({ id }) => !withOwnProxy.has(id)),
  };
}

function isRival(file: string, line: string): boolean {
  // SUSE ships this file with a list of exclusions.
  return SETS_A_PROXY.test(line) || (SETS_EXCLUSIONS.test(line) && file !== '/etc/sysconfig/proxy');
}

const CONSUMERS_BY_PATH: [RegExp, Consumer][] = [
  [/^\/etc\/systemd\/system\.conf/, 'systemd'],
  [/^\/etc\/environment/, 'environment'],
  [/^\/etc\/profile/, 'shell'],
  [/^\/etc\/apt\//, 'apt'],
  [/^\/etc\/(dnf|yum)/, 'dnf'],
  [/^\/etc\/sysconfig\/proxy$/, 'zypper'],
  ...UNIT_CONSUMERS.map((name): [RegExp, Consumer] => [new RegExp(`/(${UNITS_OF[name].join('|')})([./]|$)`), name]),
];

function consumerOf(file = ''): Consumer | undefined {
  return CONSUMERS_BY_PATH.find(([pattern]) => pattern.test(file))?.[1];
}
