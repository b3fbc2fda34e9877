// The commands that only read the nodes. Each result has the keys of the command's JSON document, in its order.
import { onNodes } from '../collections.ts';
import { type Answer, inspect } from '../engine/cluster/inspect.ts';
import { type ReportedError, reportError } from '../engine/report.ts';
import { mergeHistories, type PastRun, readHistory } from '../engine/state/history.ts';
import type { Finding } from '../engine/task.ts';
import { rebootRequired } from '../playbook/modules/reboot-required.ts';
import { checkRun } from '../playbook/runner/check.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { type SystemFacts, system } from '../playbook/template/facts.ts';
import { allProbes, mapProbe, type Probe } from '../remote/probe.ts';

export interface NodeResult {
  name: string;
  error?: ReportedError;
}

export interface Checks {
  ok: boolean;
  checks: (Finding & { nodes: string[] })[];
  nodes: NodeResult[];
}

export async function runChecks(request: RunRequest): Promise<Checks> {
  const answers = await checkRun(request);
  const checks = onNodes(
    answers.flatMap(({ node: { name }, value: all = [] }) => all.map((value) => ({ name, value }))),
  );
  const ok = checks.every(({ status }) => status !== 'failed') && hasNoError(answers);
  return { ok, checks, nodes: answers.map(nodeResult) };
}

export async function readFacts(
  request: RunRequest,
): Promise<{ ok: boolean; nodes: (NodeResult & { facts?: SystemFacts })[] }> {
  const question = mapProbe(allProbes([system.probe, rebootRequired.probe]), ([facts, isRequired]) => ({
    ...facts,
    reboot_required: isRequired,
  }));
  const answers = await askNodes({ ...request, emit: undefined }, question);
  return { ok: hasNoError(answers), nodes: answers.map((answer) => ({ ...nodeResult(answer), facts: answer.value })) };
}

export async function readRuns(request: RunRequest): Promise<{ ok: boolean; runs: PastRun[]; nodes: NodeResult[] }> {
  const answers = await askNodes(request, readHistory);
  const runs = mergeHistories(
    new Map(answers.flatMap(({ node, value }) => (value ? [[node.name, value] as const] : []))),
  );
  const nodes = answers.map(({ node, value, error }) => {
    const damage = value?.find((transaction) => transaction.damage)?.damage;
    return { name: node.name, error: error ?? (damage && reportError(damage)) };
  });
  return { ok: hasNoError(nodes), runs, nodes };
}

export function askNodes<T>(request: RunRequest, question: Probe<T>, timeoutSeconds?: number): Promise<Answer<T>[]> {
  return inspect(request, (askAll) => askAll(() => question), timeoutSeconds);
}

export function nodeResult({ node, error }: Answer<unknown>): NodeResult {
  return { name: node.name, error };
}

export function hasNoError(nodes: Pick<NodeResult, 'error'>[]): boolean {
  return nodes.every(({ error }) => !error);
}
