import { choice } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { defineModule, failure, question } from '../../module.ts';
import { matching, nodePath } from '../../params.ts';
import { describePath } from './look-at.ts';

const part = matching(/^[^/\p{Cc}]*$/u, 'a part of a name, without a slash', true);

export const tempfile = defineModule({
  name: 'tempfile',
  summary: 'Makes a file or a folder with a name of its own.',
  differences: ['A plan makes none, so it does not know the name. A rollback leaves it where it is.'],
  params: { state: choice(['file', 'directory']), path: nodePath, prefix: part, suffix: part },
  build({ state = 'file', path, prefix = 'ansible.', suffix = '' }, { user, environment }) {
    const command = commandLine(
      ...(user === 'root' ? [] : ['runuser', '-u', user, '--']),
      'mktemp',
      ...(state === 'file' ? [] : ['--directory']),
      `--tmpdir=${path ?? environment.TMPDIR ?? '/tmp'}`,
      `--suffix=${suffix}`,
      '--',
      `${prefix}XXXXXXXX`,
    );
    return question(
      probe(`${command} 2>&1; true`, (output) => output.replace(/\n$/, '')),
      {
        effect: `make a temporary ${state}`,
        next: (said) =>
          said.startsWith('/')
            ? question(describePath(said), { next: (found) => ({ result: { changed: true, path: said, ...found } }) })
            : failure(said),
      },
    );
  },
});
