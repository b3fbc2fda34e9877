import { createHash } from 'node:crypto';
import { probe } from '../../../../remote/probe.ts';
import { packages } from '../../../../resources/packages/packages.ts';
import { type PackageRequest } from '../../../../resources/packages/request.ts';
import { type Built, type ModuleContext, type Result, SLOT } from '../../module.ts';
import { commaList, matching } from '../../params.ts';

/** A leading dash would make an option of it. Empty names are passed over. */
export const packageNames = commaList(matching(/^(?!-)\P{Cc}*$/u, 'the name of a package'));
export const word = matching(/^\P{Cc}*$/u, 'one line of text');

// Each such step is a transaction of its own, since it may install what the next one names.
export const PLACEMENT = { slot: SLOT.scripts, opens: true, closes: 'packages' };

export function packageStep(request: PackageRequest, result: Result, context: ModuleContext): Built {
  const log = `/run/provision-packages-${createHash('sha256').update(context.id).digest('hex').slice(0, 16)}.log`;
  return {
    resources: [packages({ ...request, environment: context.environment, log: context.needsResult ? log : undefined })],
    placement: PLACEMENT,
    // Without a change, the output on the node is an earlier run's.
    result: (isChanged) => ({ ...result, ...(!isChanged && { stdout: '', stdout_lines: [] }) }),
    afterwards: probe(`cat ${log} 2>/dev/null || true`, (stdout) => ({
      stdout,
      stdout_lines: stdout.match(/.+/g) ?? [],
      stderr: '',
      stderr_lines: [],
    })),
  };
}

/** Ansible also splits the items of a list at their commas. */
export function namesIn(typed: string[] = []): string[] {
  return typed.flatMap((one) => one.split(',').map((name) => name.trim())).filter(Boolean);
}
