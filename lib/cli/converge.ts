import { randomBytes } from 'node:crypto';
import { grouped, type Report } from '../engine/report.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { applyRun, planRun } from '../playbook/runner/run.ts';
import { InputError } from '../errors.ts';
import { type Attended, attend } from './attend.ts';
import { EXIT } from './exit-status.ts';
import type { ChangeOptions } from './options.ts';
import { print, printError, printJson, type Text } from './output.ts';
import { refuseUnwritablePlan, writePlanFile } from './plan-file.ts';
import { reportDocument } from './views/json.ts';
import { planLines, planSummary } from './views/plan.ts';
import { failureLines, problemLines, remarkLines } from './views/problems.ts';
import { summaryLines } from './views/summary.ts';

/** What a command adds once the nodes have changed. */
export type Epilogue = (report: Report, request: Attended) => Promise<{ ok: boolean; lines: Text[]; json: object }>;

/** Plans or applies a request, prints the result, and returns the exit status. */
export function converge(request: RunRequest, options: ChangeOptions, epilogue?: Epilogue): Promise<number> {
  for (const [flag, isGiven] of Object.entries({
    '--skip-secrets': options.skipSecrets,
    '--exit-code': options.exitCode,
    '--out': options.out,
  })) {
    if (isGiven && !options.dryRun)
      throw new InputError({
        place: flag,
        message: 'this is for plans only',
        remedy: 'Add --dry-run, or leave it out.',
      });
  }
  return attend(request, options, (attended) =>
    options.dryRun ? plan(attended, options) : apply(attended, options, epilogue),
  );
}

async function plan(request: Attended, { json, exitCode, out, skipSecrets }: ChangeOptions): Promise<number> {
  if (out !== undefined && skipSecrets) {
    throw new InputError({
      place: '--out',
      message: 'a plan that skipped secrets cannot be applied',
      remedy: 'Leave out --skip-secrets.',
    });
  }
  if (out !== undefined) refuseUnwritablePlan(out);
  const sealed = { ...request, review: out === undefined ? undefined : { salt: randomBytes(16).toString('hex') } };
  const report = await planRun(sealed);
  await request.settle();
  if (out !== undefined && report.ok) writePlanFile(out, sealed, report);
  request.log({ type: 'report', ...reportDocument(report) });
  if (json) printJson(reportDocument(report));
  else showPlan(report, print);
  if (out !== undefined && !json)
    print([report.ok ? `Saved. To do exactly this: provision apply --plan ${out}` : `${out} was not written.`]);
  if (!report.ok) return EXIT.failed;
  return exitCode && report.changed ? EXIT.changesFound : EXIT.done;
}

async function apply(request: Attended, { json, yes }: ChangeOptions, epilogue?: Epilogue): Promise<number> {
  let startedAt = 0;
  let isApproved: boolean | undefined;
  const report = await applyRun(request, async (planned) => {
    await request.settle();
    if (yes || !request.prompter) {
      if (!json) printError(remarksOf(planned));
      return (isApproved = true);
    }
    showPlan(planned, json ? printError : print);
    isApproved = await request.prompter.confirm('Apply these changes?');
    startedAt = performance.now();
    return isApproved;
  });
  const closing = isApproved === false || request.signal.aborted ? undefined : await epilogue?.(report, request);
  const ok = report.ok && (closing?.ok ?? true);
  const document = { ...reportDocument(report), ...closing?.json, ok };
  request.log({ type: 'report', ...document });
  await request.settle();
  if (json) {
    printJson(document);
  } else if (isApproved === false) {
    print(['Nothing was changed.']);
  } else {
    printError([...(isApproved ? [] : remarksOf(report)), ...failuresOf(report)]);
    print([...summaryLines({ ...report, ok }, (performance.now() - startedAt) / 1000), ...(closing?.lines ?? [])]);
  }
  return ok ? EXIT.done : EXIT.failed;
}

function showPlan(report: Report, write: typeof print): void {
  write(planLines(report));
  printError([...remarksOf(report), ...failuresOf(report)]);
  if (!report.stopped) write([planSummary(report)]);
}

function failuresOf({ nodes, stopped }: Report): Text[] {
  return [...failureLines(nodes), ...(stopped ? problemLines('error', { ...stopped, place: 'stopped' }) : [])];
}

function remarksOf({ nodes, warnings, notes }: Report): Text[] {
  const unchecked = nodes.flatMap((node) =>
    node.unchecked.map((resource) => ({ node, message: `${resource} is unchecked: it needs a secret` })),
  );
  return [...remarkLines('warning', warnings), ...remarkLines('note', [...notes, ...grouped(unchecked)])];
}
