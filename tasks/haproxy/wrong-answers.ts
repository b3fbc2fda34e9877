// Servers that answer the health check, and yet fail it. One that does not answer may just not exist yet.
import {
  type ClusterCheck,
  type ClusterContext,
  commandLine,
  defineFact,
  type Fact,
  field,
  groupBy,
  known,
  type Problem,
  probe,
} from '../../lib/task-api.ts';
import type { Balancer } from './model.ts';
import { withAdmin } from './runtime.ts';

export interface WrongAnswer {
  frontend: string;
  servers: string[];
  /** An HTTP status, or the protocol that the servers do not speak. */
  answer: string;
  /** Another server of the frontend is healthy. */
  isServed: boolean;
}

const { flag, list, object, text } = field;
const schema = list(object({ frontend: text(), servers: list(text()), answer: text(), isServed: flag() }));

export function wrongAnswers(balancer: Balancer): Fact<WrongAnswer[]> {
  const patterns = checkedFrontends(balancer).flatMap((name) => ['-e', `^${name},`]);
  const servers = `admin 'show stat -1 4 -1' 1 | ${commandLine('grep', ...patterns)}`;
  const script = withAdmin(balancer.service, `[ ! -S "$socket" ] || ${servers} || true`);
  return defineFact({
    name: 'wrong-answers',
    schema,
    probe: patterns.length > 0 ? probe(script, parseWrongAnswers) : known([]),
    assume: () => [],
  });
}

/** Reads HAProxy's `show stat`. */
export function parseWrongAnswers(output: string): WrongAnswer[] {
  const rows = output.split('\n').map((line) => {
    const { 0: frontend = '', 1: server = '', 36: result = '', 37: status = '' } = line.split(',');
    // A star marks a check that is running again.
    const answer = { L7STS: status, L7RSP: 'HTTP', L6RSP: 'TLS' }[result.replace('* ', '')];
    return { frontend, server, answer, isHealthy: result.includes('OK') };
  });
  const wrong = rows.flatMap(({ answer, ...row }) => (answer ? { ...row, answer } : []));
  return [...groupBy(wrong, ({ frontend, answer }) => `${frontend} ${answer}`).values()].map((alike) => {
    const { frontend, answer } = alike[0] as (typeof wrong)[number];
    const isServed = rows.some((row) => row.frontend === frontend && row.isHealthy);
    return { frontend, servers: alike.map(({ server }) => server), answer, isServed };
  });
}

export function problemOf({ frontend, servers, answer }: WrongAnswer): Required<Pick<Problem, 'message' | 'remedy'>> {
  const key = `loadBalancer.frontends.${frontend}.check`;
  const who = `${servers.slice(0, 5).join(', ')}${servers.length > 5 ? ` and ${servers.length - 5} more` : ''}`;
  const answers = `${who} ${servers.length === 1 ? 'answers' : 'answer'} the health check of the frontend "${frontend}"`;
  if (!/^\d+$/.test(answer)) {
    const remedy = `Set ${key}.type to what the servers speak, or to tcp. Check proxyProtocol too.`;
    return { message: `${answers}, but not with ${answer}`, remedy };
  }
  const remedy = isNotReady(answer)
    ? 'That means "not ready": see the logs there.'
    : `Correct ${key}.path, add ${answer} to ${key}.status, or set ${key} to tcp.`;
  return { message: `${answers} with HTTP ${answer}`, remedy };
}

export function warningOf(wrong: WrongAnswer): string {
  const { message, remedy } = problemOf(wrong);
  return `${message}. ${remedy.replace(/\.$/, '')}`;
}

/** A run fails where it has left a frontend with a check that none of its servers can pass. */
export function checkFitsServers({
  settings,
  factOf,
}: ClusterContext<Balancer>): ClusterCheck<WrongAnswer[]> | undefined {
  if (checkedFrontends(settings).length === 0) return undefined;
  const fact = wrongAnswers(settings);
  const before = settings.nodes.map((node) => factOf(node, fact));
  // What was wrong before must not block a change that has nothing to do with it, nor must a switch be undone for it.
  if (before.every((found) => !found)) return undefined;
  const isOld = (wrong: WrongAnswer): boolean => before.some((found) => found?.some((old) => isSame(old, wrong)));
  const isFault = (wrong: WrongAnswer): boolean => !wrong.isServed && !isNotReady(wrong.answer) && !isOld(wrong);
  return {
    name: 'the health checks suit the servers',
    watches: ['haproxy'],
    probe: fact.probe,
    judge: (answers) => [...answers.values()].flat().filter(isFault).map(problemOf)[0],
    warnings: (found) => found.filter((wrong) => !isOld(wrong)).map(warningOf),
    // HAProxy has made its first checks by then.
    steadySeconds: 0.2,
    timeoutSeconds: 5,
  };
}

function checkedFrontends({ frontends, wholeConfig }: Balancer): string[] {
  if (wholeConfig !== undefined) return [];
  return frontends.filter(({ check }) => check.type.startsWith('http')).map(({ name }) => name);
}

function isSame(one: WrongAnswer, other: WrongAnswer): boolean {
  return one.frontend === other.frontend && one.answer === other.answer;
}

function isNotReady(answer: string): boolean {
  return /^(5\d\d|429)$/.test(answer);
}
