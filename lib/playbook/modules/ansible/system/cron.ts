import { posix } from 'node:path';
import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { showContents } from '../../../../resources/masking.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { unknownUntil } from '../../../../resources/resource.ts';
import { type UndoableDifference, undoable } from '../../../../resources/undoable.ts';
import { type Built, defineModule, type ModuleContext, SLOT } from '../../module.ts';
import { account, alias, matching, oneLine, required, type Values } from '../../params.ts';
import { BACKUP } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { namesIn, withJob, withoutHeader, withVariable } from './crontab.ts';
import { withProgram } from './missing-program.ts';

const time = matching(/^[\w*/,~-]+$/, 'a field of a schedule, such as */5');

const params = {
  name: required(oneLine),
  state: choice(['present', 'absent']),
  job: alias(oneLine, 'value'),
  user: account,
  cron_file: matching(/^\P{Cc}+$/u, 'a name in /etc/cron.d, or a path'),
  minute: time,
  hour: time,
  day: alias(time, 'dom'),
  month: time,
  weekday: alias(time, 'dow'),
  special_time: choice(['reboot', 'yearly', 'annually', 'monthly', 'weekly', 'daily', 'hourly']),
  disabled: flag(),
  env: flag(),
  insertafter: oneLine,
  insertbefore: oneLine,
  ...BACKUP,
};

type Given = Values<typeof params>;
type Edit = (text: string) => string;

export const cron = defineModule({
  name: 'cron',
  summary: "Keeps a job or a variable in a user's crontab, or in a file of /etc/cron.d.",
  differences: ['A job of several lines is refused, since cron would read its other lines as jobs.'],
  params,
  build(values, context) {
    const { cron_file, user = context.user } = values;
    const edit = editOf(values, context);
    if (!cron_file) return inCrontab(user, edit, values, context);
    const path = posix.resolve('/etc/cron.d', cron_file);
    if (path === '/etc/crontab')
      context.refuse(
        'cron_file',
        "Will not manage /etc/crontab, which is the system's own",
        'Name a file of /etc/cron.d.',
      );
    const editFile = (text: string | undefined): string | undefined => {
      const edited = edit(text ?? '');
      if (edited === (text ?? '')) return text;
      return edited.trim() || values.env ? edited : undefined;
    };
    return {
      ...editText(path, editFile, {}, context),
      warnings: /^[\w-]+$/.test(posix.basename(path))
        ? []
        : [`cron may pass over ${path}: name it with letters, digits, "_" and "-" alone`],
      result: () => ({ cron_file }),
      afterwards: mapProbe(readFile(path), (file) => namesIn(String(file?.content ?? ''))),
    };
  },
});

function editOf(values: Given, { refuse }: ModuleContext): Edit {
  const { name, env, user, cron_file, special_time, disabled, insertafter: after, insertbefore: before } = values;
  const fields = [values.minute, values.hour, values.day, values.month, values.weekday].map((field) => field ?? '*');
  if (special_time && fields.some((field) => field !== '*'))
    refuse('special_time', 'this contradicts the other times', 'Keep one of the two.');
  if (env && /\s/.test(name)) refuse('name', 'expected the name of a variable');
  if (values.state === 'absent') return (text) => (env ? withVariable : withJob)(text, name, undefined);
  const job = values.job ?? refuse(undefined, 'it has no "job"', 'Add one, or say `state: absent`.');
  if (cron_file && !user) refuse('cron_file', 'this needs a "user"', 'Add one.');
  if ((after && before) || ((after || before) && !env))
    refuse(after ? 'insertafter' : 'insertbefore', 'only a variable has a place, and only one', 'Leave it out.');
  if (env) return (text) => withVariable(text, name, job, { after, before });
  const line = [...(special_time ? [`@${special_time}`] : fields), ...(cron_file ? [user] : []), job].join(' ');
  return (text) => withJob(text, name, `${disabled ? '#' : ''}${line}`);
}

// The program checks the table, and knows where this system keeps it.
function inCrontab(user: string, edit: Edit, request: Given, { isSensitive }: ModuleContext): Built {
  const crontab = commandLine('crontab', '-u', user);
  const listing = `${crontab} -l 2>/dev/null`;
  const install = (text: string): string => `printf %s ${quote(text)} | ${crontab} -`;
  const sensitive = isSensitive();
  const compare = (output: string): UndoableDifference | undefined => {
    const before = withoutHeader(output);
    let after: string;
    try {
      after = edit(before);
    } catch (error) {
      if (error instanceof NodeError) return unknownUntil(error);
      throw error;
    }
    if (after === before) return undefined;
    const undo = before ? install(before) : `! ${listing} >/dev/null || ${crontab} -r`;
    return {
      ...oneStep('update', `the crontab of ${user}`, { script: install(after), undo }),
      ...showContents(Buffer.from(before), Buffer.from(after), sensitive),
      isAsLeft: `case $(${listing}) in *${quote(after.replace(/\n+$/, ''))}) ;; *) false ;; esac`,
    };
  };
  const look = withProgram(['crontab', 'cron or cronie'], listing, compare);
  const resource = undoable({ id: `crontab:${user}`, name: `crontab of ${user}`, request, look: () => look });
  return {
    resources: [{ ...resource, isSecret: sensitive }],
    placement: { slot: SLOT.scripts },
    afterwards: probe(`${listing} || true`, namesIn),
  };
}
