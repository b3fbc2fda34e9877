import { mapProbe, probe } from '../../remote/probe.ts';
import { commandLine, shellScript } from '../../remote/quote.ts';
import type { Resource } from '../resource.ts';
import { type Setting, settingKind, settingResource } from '../setting.ts';

/** A null value stands for a question that debconf does not have. */
type Answer = { owner: string; vtype: string; value: string | null; isSeen: boolean; isList?: boolean };

const setting: Setting<Answer> = {
  kind: 'debconf',
  idOf: (question) => `debconf:${question}`,
  read: (question, { owner = '', vtype = 'string' }) =>
    probe(shellScript('lib/resources/packages/shell/read-answer.sh', question), (output) => {
      const field = (name: string): string | undefined => new RegExp(`^${name}: ?(.*)`, 'm').exec(output)?.[1];
      const isOwned = field('Owners')?.split(', ').includes(owner);
      return {
        owner,
        vtype,
        value: isOwned ? (field('Value') ?? '') : null,
        isSeen: /\bseen\b/.test(field('Flags') ?? ''),
      };
    }),
  change(question, live, given) {
    const wanted = { ...live, ...given };
    if (essenceOf(wanted) === essenceOf({ ...wanted, value: live.value })) return undefined;
    const [script, undo] = [answering(question, wanted), answering(question, live)];
    const summary =
      wanted.vtype === 'password' ? 'value hidden' : `${live.value ?? 'unset'} to ${wanted.value ?? 'unset'}`;
    return { action: 'set', summary, operations: [{ type: 'step', label: `answer ${question}`, script, undo }] };
  },
};

export const debconfKind = settingKind(setting);

/** The answer that a package finds when it asks this question. A password is neither recorded nor taken back. */
export function debconfAnswer(question: string, answer: Answer, isSecret: boolean): Resource {
  const resource = settingResource(setting, question, answer, {});
  if (!isSecret && answer.vtype !== 'password') return resource;
  return {
    ...resource,
    desiredKey: undefined,
    wish: undefined,
    shared: false,
    irreversible: true,
    look: (record) =>
      mapProbe(resource.look(record), (found) => found && { ...found, summary: 'value hidden', memo: undefined }),
  };
}

function essenceOf({ vtype, value, isList }: Answer): string | undefined {
  if (isList)
    return value
      ?.split(',')
      .map((choice) => choice.trim())
      .sort()
      .join();
  return vtype === 'boolean' ? value?.toLowerCase() : value?.trim();
}

// printf is part of the shell, so the value stays out of the process list.
function answering(question: string, { owner, vtype, value, isSeen }: Answer): string {
  if (value === null)
    return `${commandLine('echo', 'UNREGISTER', question)} | ${commandLine('debconf-communicate', owner)}`;
  return `${commandLine('printf', '%s\\n', `${owner} ${question} ${vtype} ${value}`)} | debconf-set-selections${isSeen ? '' : ' --unseen'}`;
}
