import type { Report } from '../engine/report.ts';
import { InputError } from '../errors.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { applyRun, planRun } from '../playbook/runner/run.ts';
import { savePlan } from '../project/plan-file.ts';
import { EXIT } from './exit-status.ts';
import { type InteractiveRequest, runInteractive } from './interactive.ts';
import type { ChangeOptions } from './options.ts';
import { print, printError, printJson, type Text } from './output.ts';
import { applyCommand } from './request.ts';
import { failuresOf, remarksOf, showMarkdown, showPlan } from './show-plan.ts';
import { reportDocument } from './views/json.ts';
import { summaryLines } from './views/summary.ts';

/** What a command adds to the report. */
export interface Outcome {
  ok: boolean;
  lines: Text[];
  json?: object;
}

type AfterApply = (report: Report, request: InteractiveRequest) => Promise<Outcome>;

/** Plans or applies a request, prints the result, and returns the exit status. */
export function converge(request: RunRequest, options: ChangeOptions, afterApply?: AfterApply): Promise<number> {
  const forPlans = {
    '--skip-secrets': options.skipSecrets,
    '--exit-code': options.exitCode,
    '--out': options.out,
    '--markdown': options.markdown,
  };
  const [place] = Object.entries(forPlans).find(([, isGiven]) => isGiven) ?? [];
  if (place && !options.dryRun)
    throw new InputError({ place, message: 'this is for plans only', remedy: 'Add --dry-run, or leave it out.' });
  return runInteractive(request, options, (interactive) =>
    options.dryRun ? plan(interactive, options) : apply(interactive, options, afterApply),
  );
}

async function plan(request: InteractiveRequest, options: ChangeOptions): Promise<number> {
  const { json, markdown, exitCode, out } = options;
  const report = await (out === undefined ? planRun(request) : savePlan(out, request, reportDocument));
  await request.flush();
  request.log({ type: 'report', ...reportDocument(report) });
  if (json) printJson(reportDocument(report));
  else if (markdown) showMarkdown(report, request, options);
  else showPlan(report, request, options);
  if (out !== undefined && !json)
    (markdown ? printError : print)([
      report.ok ? `Saved. To do exactly this: ${applyCommand(request.inventory, out)}` : `${out} was not written.`,
    ]);
  if (!report.ok) return EXIT.failed;
  return exitCode && report.changed ? EXIT.changesFound : EXIT.done;
}

async function apply(request: InteractiveRequest, options: ChangeOptions, afterApply?: AfterApply): Promise<number> {
  const { json, yes, summary, full } = options;
  let startedAt = 0;
  let isApproved: boolean | undefined;
  let shown: string[] = [];
  const report = await applyRun(
    { ...request, confirm: async (question) => yes || Boolean(await request.prompter?.confirm(question)) },
    async (planned) => {
      await request.flush();
      shown = [...planned.warnings, ...planned.notes].map(({ message }) => message);
      if (yes || request.review || !request.prompter) {
        if (!json && (summary || full)) showPlan(planned, request, options);
        else if (!json) printError(remarksOf(planned));
        return (isApproved = true);
      }
      showPlan(planned, request, options);
      isApproved = await request.prompter.confirm('Apply these changes?');
      startedAt = performance.now();
      return isApproved;
    },
  );
  const outcome = isApproved === false || request.signal.aborted ? undefined : await afterApply?.(report, request);
  const ok = report.ok && (outcome?.ok ?? true);
  const document = { ...reportDocument(report), ...outcome?.json, ok };
  request.log({ type: 'report', ...document });
  await request.flush();
  if (json) {
    printJson(document);
  } else if (isApproved === false) {
    print(['Nothing was changed.']);
  } else {
    const [warnings = [], notes = []] = [report.warnings, report.notes].map((all) =>
      all.filter(({ message }) => !shown.includes(message)),
    );
    printError([...remarksOf({ ...report, warnings, notes }), ...failuresOf(report)]);
    print([...summaryLines({ ...report, ok }, (performance.now() - startedAt) / 1000), ...(outcome?.lines ?? [])]);
  }
  return ok ? EXIT.done : EXIT.failed;
}
