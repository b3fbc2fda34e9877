import { posix } from 'node:path';
import { choice, flag } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { command } from '../../../../resources/command.ts';
import { exported } from '../../../../resources/packages/request.ts';
import { Readings } from '../../../template/node-facts/readings.ts';
import { defineModule, failure, question, SLOT } from '../../module.ts';
import { alias, noEffect, required } from '../../params.ts';
import { mode } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { PLACEMENT, word } from './built.ts';
import { RETRIES, updateScript } from './lists.ts';
import { mentions, parseSource, suggestedName, withoutSource, withSource } from './source-list.ts';

const [MAIN_LIST, FOLDER] = ['/etc/apt/sources.list', '/etc/apt/sources.list.d'];

const readLists = probe(`grep -asHZ '' ${MAIN_LIST} ${FOLDER}/*.list || true`, (output) => {
  const files = new Readings(output);
  return new Map(files.names(/(.+)/).map((path) => [path, `${files.lines(path).join('\n')}\n`]));
});

export const aptRepository = defineModule({
  name: 'apt_repository',
  summary: 'Adds or removes a one-line source of apt, and then updates the package lists.',
  differences: [
    'Only the files that hold the source are written. Ansible also evens out the comments of all others.',
    "A `ppa:` is refused, because its key comes from Launchpad's API. `deb822_repository` takes its address and key.",
  ],
  params: {
    repo: required(word),
    state: choice(['present', 'absent']),
    filename: word,
    mode,
    update_cache: alias(flag(), 'update-cache'),
    ...RETRIES,
    codename: noEffect('It concerns only a `ppa:`.'),
    validate_certs: noEffect('It concerns only a `ppa:`.'),
    install_python_apt: noEffect('The node needs no Python.'),
  },
  build(values, context) {
    const { repo, state = 'present', update_cache = true } = values;
    if (repo.startsWith('ppa:'))
      context.refuse(
        'repo',
        'provision cannot look a PPA up',
        'Use deb822_repository with the address and the key that its page gives.',
      );
    const source = parseSource(repo);
    if (!source)
      return failure(repo ? `Invalid repository string: ${repo}` : "Please set argument 'repo' to a non-empty value");
    const ownFile = posix.resolve(FOLDER, `${values.filename ?? suggestedName(source)}.list`);
    const edit = (list: string | undefined): string | undefined =>
      (state === 'present' ? withSource : withoutSource)(list, source);
    return question(readLists, {
      about: [MAIN_LIST, FOLDER, ownFile],
      next(lists) {
        const holders = [...lists].flatMap(([path, list]) => (mentions(list, source) ? path : []));
        const paths = holders.length > 0 ? holders : [ownFile];
        const attributes = holders.length === 0 && state === 'present' ? { mode: values.mode } : {};
        const edits = paths.flatMap((path) => editText(path, edit, attributes, { ...context, user: 'root' }).resources);
        const updates = update_cache && paths.some((path) => edit(lists.get(path)) !== lists.get(path));
        const script = exported(context.environment) + updateScript(values);
        const remedy = 'Check the source and its key, and that the node reaches it.';
        return {
          resources: [
            ...edits,
            ...(updates ? [command({ name: 'update the package lists', script, timeoutSeconds: 1800, remedy })] : []),
          ],
          placement: updates ? { ...PLACEMENT, opens: false } : { slot: SLOT.files },
          result: () => ({
            repo,
            state,
            sources_added: paths.filter((path) => !lists.has(path) && state === 'present'),
            sources_removed: paths.filter((path) => lists.has(path) && edit(lists.get(path)) === undefined),
          }),
        };
      },
    });
  },
});
