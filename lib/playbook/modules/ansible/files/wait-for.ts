import { choice, integer, list } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { commandLine, shellScript } from '../../../../remote/quote.ts';
import { type Answer, defineModule, failure, question } from '../../module.ts';
import { anyText, commaList, matching, nodePath, type Values } from '../../params.ts';
import { compile, forGrep, regexp, search } from './regexp.ts';

const address = matching(/^[\w:][\w.:%-]*$/, 'the name or address of a host');
const seconds = integer(0, 86_400);
const ACTIVE = ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'] as const;

const params = {
  state: choice(['started', 'stopped', 'present', 'absent', 'drained']),
  host: address,
  port: integer(0, 65_535),
  path: nodePath,
  search_regex: regexp,
  delay: seconds,
  timeout: seconds,
  connect_timeout: seconds,
  sleep: seconds,
  active_connection_states: list(choice(ACTIVE)),
  exclude_hosts: commaList(address),
  msg: anyText,
};

type Options = Values<typeof params>;

export const waitFor = defineModule({
  name: 'wait_for',
  summary: 'Waits for a port, a file or a text in either, or just for some time.',
  differences: [
    'A plan does not wait, and goes on as if the wait had ended well.',
    'A port needs bash on the node, and `drained` needs `ss`.',
  ],
  params,
  isReadOnly: true,
  build(values) {
    const { state = 'started', host = '127.0.0.1', port, path, delay = 0, timeout = 300, sleep = 1 } = values;
    if (port && path) return failure('port and path parameter can not both be passed to wait_for');
    if (!port && (state === 'drained' || (path && state === 'stopped')))
      return failure(`state=${state} should only be used for checking a port in the wait_for module`);
    if (values.exclude_hosts && state !== 'drained') return failure('exclude_hosts should only be with state=drained');
    const isGone = state === 'absent' || state === 'stopped';
    const pattern = isGone ? '' : (values.search_regex ?? '');
    const subject = path ?? (port ? `${host}:${port}` : undefined);
    const script = subject
      ? shellScript(
          'lib/playbook/modules/ansible/files/shell/await.sh',
          state,
          delay,
          timeout,
          sleep || 0.1,
          path ?? '',
          host,
          port ?? '',
          values.connect_timeout ?? 5,
          pattern && forGrep(pattern, true),
          ...(state === 'drained' ? connectionFilter(values, host) : []),
        )
      : `${commandLine('sleep', delay + timeout)} && ${commandLine('echo', 'met', delay + timeout)}`;
    const awaited =
      state === 'drained'
        ? `${subject} to drain`
        : isGone
          ? `${subject} to ${path ? 'be absent' : 'stop'}.`
          : pattern
            ? `search string ${pattern} in ${subject}`
            : path
              ? `file ${path}`
              : subject;
    return question(probe(script, String), {
      effect: `wait for ${subject ?? `${delay + timeout} s`}`,
      timeoutSeconds: delay + 2 * timeout + sleep + 60,
      meanwhile: pattern ? undefined : () => answerTo(values, 0, ''),
      next(output) {
        const [, verdict, elapsed, text = ''] = /^(\w+) (\d+)\n(.*)/s.exec(output) ?? [];
        if (verdict === 'met') return answerTo(values, Number(elapsed), text);
        return failure(values.msg ?? `Timeout when waiting for ${awaited}`, { elapsed: Number(elapsed) });
      },
    });
  },
});

function answerTo({ state = 'started', port, path, search_regex }: Options, elapsed: number, text: string): Answer {
  const match = search_regex && path ? search(compile(search_regex, true), text) : undefined;
  const groups = {
    match_groups: match?.slice(1).map((group) => group ?? null) ?? [],
    match_groupdict: { ...match?.groups },
  };
  return {
    result: { state, port: port ?? null, path: path ?? null, search_regex: search_regex ?? null, elapsed, ...groups },
  };
}

function connectionFilter(
  { port, active_connection_states = [...ACTIVE], exclude_hosts = [] }: Options,
  host: string,
): string[] {
  const word = (one: string): string => (one.includes(':') ? `[${one}]` : one);
  const tests = [
    `sport = :${port}`,
    ...(host === '0.0.0.0' || host === '::' ? [] : [`src ${word(host)}`]),
    ...exclude_hosts.map((one) => `not dst ${word(one)}`),
  ];
  const states = active_connection_states.map((name) => name.toLowerCase().replace('_', '-').replace(/\d/, '-$&'));
  return [...states.flatMap((name) => ['state', name]), tests.join(' and ')];
}
