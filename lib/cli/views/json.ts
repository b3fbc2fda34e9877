import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { remember } from '../../collections.ts';
import type { Report, ReportedChange, ReportedError } from '../../engine/report.ts';

/** The document of `plan`, `apply` and `task`. Programs rely on it: add keys, and never change one. */
export function reportDocument({ ok, changed, nodes, phases, warnings, notes, stopped }: Report): object {
  const patches = new Map<string, string>();
  const changeOf = ({ task, resource, action, phase, summary, irreversible, diff }: ReportedChange): object => ({
    task,
    resource,
    action,
    phase,
    summary,
    irreversible,
    diff:
      diff &&
      remember(patches, JSON.stringify([resource, diff]), () =>
        createTwoFilesPatch(resource, resource, diff.before, diff.after, undefined, undefined, {
          headerOptions: FILE_HEADERS_ONLY,
        }),
      ),
  });
  return {
    ok,
    changed,
    nodes: nodes.map(({ name, status, changes, notDone, unchecked, error }) => ({
      name,
      status,
      changes: changes.map(changeOf),
      ...(notDone.length > 0 && { notDone: notDone.map(changeOf) }),
      ...(unchecked.length > 0 && { unchecked }),
      ...errorKeys(error),
    })),
    phases,
    warnings,
    notes,
    stopped,
  };
}

export function errorKeys(error: ReportedError | undefined): object {
  return error ? { error: error.message, remedy: error.remedy, output: error.output } : {};
}
