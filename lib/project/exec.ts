import { NodeError } from '../errors.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { askNodes, type NodeResult, nodeResult } from './query.ts';

export interface ExecResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The bytes that each stream had beyond its limit. Left out when both are whole. */
  truncated?: { stdout: number; stderr: number };
}

/** Runs a script as root on each host. A node has either an error or all of a result. */
export async function execute(
  request: RunRequest,
  script: string,
  timeoutSeconds: number,
): Promise<{ ok: boolean; nodes: (NodeResult & Partial<ExecResult>)[] }> {
  const question = probe(shellScript('lib/project/shell/exec.sh', timeoutSeconds, script), parseResult);
  const answers = await askNodes({ ...request, emit: undefined }, question, timeoutSeconds + 30);
  const nodes = answers.map((answer) => ({ ...nodeResult(answer), ...answer.value }));
  return { ok: nodes.every(({ exitCode }) => exitCode === 0), nodes };
}

export function parseResult(output: string): ExecResult {
  const parts = output.split('\0');
  const [stderr = '', counts = ''] = parts.splice(-2);
  const numberOf = (key: string): number => Number(new RegExp(`^${key} *(\\d+)$`, 'm').exec(counts)?.[1]);
  const [exitCode, truncated] = [numberOf('status'), { stdout: numberOf('stdout'), stderr: numberOf('stderr') }];
  if (Number.isNaN(exitCode + truncated.stdout + truncated.stderr)) {
    throw new NodeError('the exit status of the command was lost', {
      remedy: 'Check that it does not kill the shell that runs it.',
    });
  }
  return { exitCode, stdout: parts.join('\0'), stderr, ...(truncated.stdout + truncated.stderr > 0 && { truncated }) };
}
