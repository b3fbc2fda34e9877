import { probe } from '../../../../remote/probe.ts';
import { packages } from '../../../../resources/packages/packages.ts';
import { PACKAGE_LOG, type PackageRequest } from '../../../../resources/packages/request.ts';
import { type Built, type Result, SLOT } from '../../module.ts';
import { commaList, matching } from '../../params.ts';

/** A leading dash would make an option of it. Empty names are passed over. */
export const packageNames = commaList(matching(/^(?!-)\P{Cc}*$/u, 'the name of a package'));
export const word = matching(/^\P{Cc}*$/u, 'one line of text');

// Each such step is a transaction of its own, since it may install what the next one names.
export const PLACEMENT = { slot: SLOT.scripts, opens: true, closes: 'packages' };

export function packageStep(request: PackageRequest, result: Result = {}): Built {
  return {
    resources: [packages(request)],
    placement: PLACEMENT,
    result: () => result,
    // It is read once, so that a step without a change does not find an earlier step's.
    afterwards: probe(`cat ${PACKAGE_LOG} 2>/dev/null || true`, (stdout) => ({ stdout, stderr: '' })),
  };
}

/** Ansible also splits the items of a list at their commas. */
export function namesIn(typed: string[] = []): string[] {
  return typed.flatMap((one) => one.split(',').map((name) => name.trim())).filter(Boolean);
}
