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

export type Survey = Static<typeof schema>;

/** The node's package managers and repositories, and the proxy settings that someone else made. */
export const proxySurvey = defineFact({
  name: 'proxy',
  schema,
  probe: probe(shellScript('tasks/proxy/shell/survey.sh', ...unitsOf(CONSUMERS)), parseSurvey),
  assume: () => ({ sudo: true, apt: true, zypper: false, aptHosts: [], dnfRepositories: [], rivals: [] }),
});

const SETS_A_PROXY = /https?[_-]?proxy"?\s*[=:]\s*["']?\w|\bproxy\s+"\w+:\/\/|proxy-?auto-?detect|^proxy\s*=\s*\w+:/i;
const SETS_EXCLUSIONS = /no[_-]?proxy"?\s*[=:]\s*["']?[\w.*]/i;

export function parseSurvey(output: string): Survey {
  const has = (name: string): boolean => output.split('\n').includes(`has ${name}`);
  const survey: Survey = {
    sudo: has('sudo'),
    apt: has('apt'),
    zypper: has('zypper'),
    systemdVersion: Number(/^systemd (\d+)/m.exec(output)?.[1]) || undefined,
    dnfFile: /^dnf (.*)/m.exec(output)?.[1],
    aptHosts: [],
    dnfRepositories: [],
    rivals: [],
  };
  let isOurs = false;
  let section = '';
  for (const [, file = '', number, line = ''] of output.matchAll(/^(\/[^:\n]*):(\d+):(.*)$/gm)) {
    if (/^# (BEGIN|END) provision/.test(line)) isOurs = line.startsWith('# BEGIN');
    if (isOurs || /^\s*(#|;|\/\/)/.test(line)) continue;
    section = /^\s*\[(.+)\]/.exec(line)?.[1] ?? section;
    const hosts = [...line.matchAll(/https?:\/\/\S+/g)].flatMap(([url]) => destinationOf(url)?.host ?? []);
    if (file.startsWith('/etc/apt/sources.list')) {
      survey.aptHosts.push(...hosts);
    } else if (file.startsWith('/etc/yum.repos.d/')) {
      if (hosts[0] && !/^\s*proxy/.test(line)) survey.dnfRepositories.push({ file, id: section, host: hosts[0] });
    } else if (isRival(file, line)) {
      const isNamed = survey.rivals.some(({ place }) => place.startsWith(`${file}:`));
      if (!isNamed) survey.rivals.push({ consumer: consumerOf(file), place: `${file}:${number}` });
    }
  }
  return { ...survey, aptHosts: unique(survey.aptHosts).toSorted() };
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

function consumerOf(file: string): Consumer {
  return CONSUMERS_BY_PATH.find(([pattern]) => pattern.test(file))?.[1] ?? 'systemd';
}
