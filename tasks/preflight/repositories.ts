import { type Finding, failed, type Probe, passed, probe, shellScript, skipped, unique } from '../../lib/task-api.ts';

const CHECK = 'package repositories';
const LIMIT_SECONDS = 120;
const TIMED_OUT = [124, 137];
const ZYPPER = { noRepositories: 6, locked: 7 };

/** With the node's settings of today. `awaitsApply`: the inventory has a proxy or CAs, which the node may not have yet. */
export function checkRepositories(awaitsApply: boolean): Probe<Finding[]> {
  return probe(shellScript('tasks/preflight/shell/try-repositories.sh', LIMIT_SECONDS), (output) =>
    judgeRepositories(output, awaitsApply),
  );
}

export function judgeRepositories(output: string, awaitsApply: boolean): Finding[] {
  const [, manager, code, said = ''] = /^(\S+) (\d+)\n(.*)$/s.exec(withoutLogins(output)) ?? [];
  const status = Number(code);
  if (manager === undefined) return [skipped(CHECK, 'the node has no apt, dnf, yum or zypper')];
  if (TIMED_OUT.includes(status)) return [skipped(CHECK, `${manager} did not finish within ${LIMIT_SECONDS} s`)];
  if (manager === 'zypper' && status === ZYPPER.locked) return [skipped(CHECK, "another program holds zypper's lock")];
  const isEmpty =
    manager === 'apt-get'
      ? status === 0 && !/^(Get|Ign|Err):/m.test(said)
      : /no enabled repositories/i.test(said) || (manager === 'zypper' && status === ZYPPER.noRepositories);
  if (isEmpty) return [skipped(CHECK, 'the node has none')];

  const causes = manager === 'apt-get' ? aptCauses(said) : status === 0 ? [] : rpmCauses(said);
  if (status !== 0 && causes.length === 0) causes.push(`${manager} ended with status ${status}`);
  const remedy = awaitsApply
    ? 'Check that the inventory has the proxy and the CA that the repository needs, and run `provision task proxy ca-cert`. If that does not help, mend the repository.'
    : "Mend or remove the repository. If it lies behind a proxy or a private CA, add the inventory's proxy or caCertificates.";
  if (causes.length > 0) return unique(causes).map((cause) => failed(CHECK, cause, remedy));
  const untried = manager === 'apt-get' ? sourcesWithoutRelease(said) : [];
  if (untried.length > 0) return [skipped(CHECK, `there is no Release file to try at ${untried.join(', ')}`)];
  return [passed(CHECK, `${manager} can read all of them`)];
}

// apt ends with 0 when it cannot reach a repository.
function aptCauses(said: string): string[] {
  const fetches = [...said.matchAll(/^Err:\d+ (\S+ \S+).*\n +(.*)/gm)];
  // These sum up the fetches, and add what is unsigned or has expired.
  const isNews = (error: string): boolean =>
    fetches.length === 0 ||
    !(/^(Failed to fetch|Some index files)/.test(error) || fetches.some(([, source]) => error.includes(`'${source} `)));
  return [
    ...fetches.map(([, source, cause = '']) => `${source}: ${cause.replace(/ *\[IP: .*/, '')}`),
    ...(said.match(/(?<=^E: ).*/gm) ?? []).filter(isNews),
  ];
}

function sourcesWithoutRelease(said: string): string[] {
  const sources = (verb: string): string[] => said.match(new RegExp(`(?<=^${verb}:\\d+ )\\S+ \\S+`, 'gm')) ?? [];
  return unique(sources('Ign')).filter((source) => !sources('Get').includes(source));
}

// Only these lines: dnf may also print a repository's settings, with its passwords.
function rpmCauses(said: string): string[] {
  // The last line of zypper's history is the first cause.
  const ofZypper = [...said.matchAll(/^Repository '(.*)' is invalid\.\n(.*)(?:\nHistory:(?:\n (.*))+)?/gm)].map(
    ([, name, summary = '', cause = summary]) => `${name}: ${cause.replace(/^[ -]*(\[.*?\] |Error message: )?/, '')}`,
  );
  const detail = /^ +- ((?:Curl error|Status code).*)/m.exec(said)?.[1];
  const ofDnf = (said.match(/(?<=^Error: ).*/gm) ?? []).map((line) =>
    detail ? `${line.replace(/: Cannot download.*/, '')}: ${detail}` : line,
  );
  // Without the time it took, the same failure reads the same on every node.
  return [...ofZypper, ...ofDnf].map((cause) => cause.replace(/ after \d+ m(illisecond)?s/, ''));
}

// A repository's URL may hold a login, or a token in its query.
function withoutLogins(text: string): string {
  return text.replaceAll(/(?<=:\/\/)[^\s/]*@/g, '').replaceAll(/(:\/\/[^\s?]*)\?[^\s'\]]*/g, '$1');
}
