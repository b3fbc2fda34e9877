import { posix } from 'node:path';
import { choice, flag } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { editedFile } from '../../../../resources/edit.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { onlyWith } from '../../../../resources/only-with.ts';
import { directory } from '../../../../resources/path.ts';
import { type Account, readAccount } from '../../../../resources/read-account.ts';
import { defineModule, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { account, anyText, nodePath, noEffect, oneLine, required, type Values } from '../../params.ts';
import { parseKey, splitOptions, withKeys } from './authorized-keys-file.ts';

const params = {
  user: required(account),
  key: required(anyText),
  state: choice(['present', 'absent']),
  path: nodePath,
  manage_dir: flag(),
  key_options: oneLine,
  comment: oneLine,
  exclusive: flag(),
  validate_certs: flag(),
  follow: noEffect('A link is always followed, unless another user could have laid it.'),
};

type Given = Values<typeof params>;

export const authorizedKey = defineModule({
  name: 'authorized_key',
  collection: 'ansible.posix',
  summary: "Adds public keys to a user's authorized_keys, or takes them out.",
  differences: ['Keys at a URL are fetched with curl, since nodes need no Python.'],
  params,
  build(values, context) {
    const { key, user, validate_certs = true } = values;
    const withText = (text: string): Work =>
      question(readAccount(user), {
        about: ['/etc/passwd'],
        next: ({ account: owner }) =>
          owner ? authorize(text, owner, values, context) : failure(`Failed to lookup user ${user}`),
      });
    if (key.startsWith('file://')) {
      const path = key.slice('file://'.length).trim();
      return question(readFile(path), {
        about: [path],
        next: (file) => (file ? withText(String(file.content)) : failure(`Path to a key file not found: ${path}`)),
      });
    }
    if (!/^https?:/.test(key)) return withText(key);
    const environment = Object.entries(context.environment).map(([name, value]) => `${name}=${value}`);
    const curl = ['curl', '-fsSL', '--max-time', '20', ...(validate_certs ? [] : ['--insecure']), '--', key.trim()];
    return question(probe(`${commandLine('env', ...environment, ...curl)} 2>&1 || printf '\\0'`, String), {
      isGuess: true,
      next: (output) =>
        output.endsWith('\0')
          ? failure(`Error getting key from: ${key}: ${output.slice(0, -1).trim()}`)
          : withText(output),
    });
  },
});

function authorize(text: string, owner: Account, values: Given, context: ModuleContext): Work {
  const { user, state = 'present', manage_dir = true, exclusive = false, key_options, comment } = values;
  const path = values.path ?? posix.join(owner.home, '.ssh/authorized_keys');
  const lines = text.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('#'));
  const invalid = lines.find((line) => !parseKey(line));
  if (invalid !== undefined) return failure(`invalid key specified: ${invalid}`);
  const keys = lines
    .flatMap((line) => parseKey(line) ?? [])
    .map((key) => ({
      ...key,
      comment: comment ?? key.comment,
      options: key_options === undefined ? key.options : splitOptions(key_options),
    }));
  const ownership = { owner: user, group: owner.gid };
  const file = editedFile({
    path,
    editor: context.playbook.name,
    sensitive: context.isSensitive(),
    // The mode and owner are set only with a change, so that a later step may choose others.
    edit(found) {
      const before = found?.content.toString();
      const after = withKeys(before, keys, state === 'present' && exclusive ? 'exclusive' : state);
      return after === before ? found : { ...found, content: Buffer.from(after ?? ''), mode: 0o600, ...ownership };
    },
  });
  const folder = directory({ path: posix.dirname(path), mode: 0o700, ...ownership });
  return {
    resources: [...(manage_dir ? [onlyWith(file, folder)] : []), file],
    placement: { slot: SLOT.files },
    mayShare: true,
    result: () => ({
      user,
      key: values.key,
      keyfile: path,
      path: values.path ?? null,
      state,
      manage_dir,
      exclusive,
      comment: comment ?? null,
      key_options: key_options ?? null,
    }),
  };
}
