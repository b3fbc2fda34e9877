import { defineFact, field, probe, type Static, shellScript, unique } from '../../lib/task-api.ts';
import { CONSUMERS, type Consumer, UNIT_CONSUMERS, UNITS_OF, unitsOf } from './consumers.ts';
import { destinationOf } from './dialects.ts';

const { choice, flag, integer, list, object, optional, text } = field;

export const RHSM_CONFIG = '/etc/rhsm/rhsm.conf';
/** subscription-manager writes this anew whenever dnf runs. */
const RHSM_REPOSITORIES = '/etc/yum.repos.d/redhat.repo';

const schema = object({
  sudo: flag(),
  apt: flag(),
  zypper: flag(),
  systemdVersion: optional(integer(1, 9999)),
  dnfFile: optional(text()),
  aptHosts: list(text()),
  dnfRepositories: list(object({ file: text(), id: text(), host: text() })),
  /** The hosts of dnf's repositories for which someone else has turned the proxy off. */
  dnfDirectHosts: optional(list(text())),
  /** Where subscription-manager is installed: the hosts of its repositories. */
  rhsmHosts: optional(list(text())),
  zypperHosts: optional(list(text())),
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
  const ownProxies = new Map<string, string>();
  const rhsmHosts: string[] = [];
  const zypperHosts: string[] = [];
  let isOurs = false;
  let section = '';
  for (const [, file = '', number, line = ''] of output.matchAll(/^(\/[^:\n]*):(\d+):(.*)$/gm)) {
    if (/^# (BEGIN|END) provision/.test(line)) isOurs = line.startsWith('# BEGIN');
    if (isOurs || /^\s*(#|;|\/\/)/.test(line)) continue;
    section = /^\s*\[(.+)\]/.exec(line)?.[1] ?? section;
    const hosts = [...line.matchAll(/https?:\/\/\S+/g)].flatMap(([url]) => destinationOf(url)?.host ?? []);
    if (file.startsWith('/etc/apt/sources.list')) {
      facts.aptHosts.push(...hosts);
    } else if (file.startsWith('/etc/zypp/')) {
      zypperHosts.push(...hosts.slice(0, 1));
    } else if ([RHSM_CONFIG, RHSM_REPOSITORIES].includes(file) && !isRival(file, line)) {
      if (/^\s*baseurl/.test(line)) rhsmHosts.push(...hosts);
    } else if (file.startsWith('/etc/yum.repos.d/')) {
      const [, ownProxy] = /^\s*proxy\s*=(.*)/.exec(line) ?? [];
      if (ownProxy !== undefined) ownProxies.set(section, ownProxy.trim());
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
  const direct = facts.dnfRepositories.filter(({ id }) => ['', '_none_'].includes(ownProxies.get(id) ?? 'inherited'));
  // Its keys are set in place, so the block only says whose they are.
  const ownsRhsm = new RegExp(`^${RHSM_CONFIG}:\\d+:# BEGIN provision proxy`, 'm').test(output);
  return {
    ...facts,
    aptHosts: unique(facts.aptHosts).toSorted(),
    dnfRepositories: facts.dnfRepositories.filter(({ id }) => !ownProxies.has(id)),
    dnfDirectHosts: direct.length > 0 ? unique(direct.map(({ host }) => host)) : undefined,
    rhsmHosts: has('rhsm') ? unique(rhsmHosts) : undefined,
    zypperHosts: facts.zypper ? unique(zypperHosts).toSorted() : undefined,
    rivals: facts.rivals.filter(({ place }) => !(ownsRhsm && place.startsWith(RHSM_CONFIG))),
  };
}

function isRival(file: string, line: string): boolean {
  if (file === RHSM_REPOSITORIES) return false;
  if (file === RHSM_CONFIG) return /^proxy_hostname\s*[=:]\s*\S/.test(line);
  // SUSE ships this file with a list of exclusions.
  return SETS_A_PROXY.test(line) || (SETS_EXCLUSIONS.test(line) && file !== '/etc/sysconfig/proxy');
}

const CONSUMERS_BY_PATH: [RegExp, Consumer][] = [
  [/^\/etc\/systemd\/system\.conf/, 'systemd'],
  [/^\/etc\/environment/, 'environment'],
  [/^\/etc\/profile/, 'shell'],
  [/^\/etc\/apt\//, 'apt'],
  [/^\/etc\/(dnf|yum|rhsm)/, 'dnf'],
  [/^\/etc\/sysconfig\/proxy$/, 'zypper'],
  ...UNIT_CONSUMERS.map((name): [RegExp, Consumer] => [new RegExp(`/(${UNITS_OF[name].join('|')})([./]|$)`), name]),
];

function consumerOf(file = ''): Consumer | undefined {
  return CONSUMERS_BY_PATH.find(([pattern]) => pattern.test(file))?.[1];
}
