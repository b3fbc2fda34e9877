import { choice } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { probe } from '../../../../remote/probe.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { onlyWith } from '../../../../resources/only-with.ts';
import { undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { commaList, matching, required } from '../../params.ts';
import { editText } from '../edit-text.ts';
import { linesOf, textOf } from './lines.ts';

const LIST = '/etc/locale.gen';

export const localeGen = defineModule({
  name: 'locale_gen',
  collection: 'community.general',
  summary: 'Generates or removes locales, by /etc/locale.gen.',
  differences: ['A locale that /etc/locale.gen does not list is an error, since locale-gen would not make it.'],
  params: {
    name: required(commaList(matching(/^\w[\w.@-]*$/, 'a locale such as en_US.UTF-8'))),
    state: choice(['present', 'absent']),
  },
  build({ name: names, state = 'present' }, context) {
    const isWanted = state === 'present';
    const look = probe('locale -a 2>/dev/null || true', (output) => {
      const present = linesOf(output).map(comparable);
      const others = names.filter((name) => present.includes(comparable(name)) !== isWanted);
      // It goes by the file, so it follows that back too.
      const scripts = { script: 'locale-gen', undo: 'locale-gen', repeatsOnUndo: true };
      return others.length > 0 ? oneStep(isWanted ? 'generate' : 'remove', 'locales', scripts) : undefined;
    });
    const name = `locale ${names.join(', ')}`;
    const generation = undoable({ id: name, name, request: { state }, look: () => look });
    const { resources } = editText(LIST, (text) => withLocales(text, names, isWanted), {}, context);
    return {
      resources: [...resources.map((list) => onlyWith(generation, list)), generation],
      placement: { slot: SLOT.scripts },
      mayShare: true,
      result: () => ({ name: names, mechanism: 'glibc', ubuntu_mode: false }),
    };
  },
});

export function withLocales(text: string | undefined, names: string[], isWanted: boolean): string {
  if (text === undefined)
    throw new NodeError(`${LIST} does not exist`, { remedy: 'Install the package locales in an earlier step.' });
  const entries = linesOf(text).map((line) => ({ line, fields: /^#?\s*(\S+) (\S+)\s*$/.exec(line)?.slice(1) ?? [] }));
  const missing = names.filter((name) => !entries.some(({ fields }) => fields[0] === name));
  if (isWanted && missing.length > 0)
    throw new NodeError(`these locales are not available on it: ${missing.join(', ')}`, {
      remedy: `${LIST} lists the names.`,
    });
  return textOf(
    entries.map(({ line, fields }) =>
      names.includes(fields[0] ?? '') ? `${isWanted ? '' : '# '}${fields.join(' ')}` : line,
    ),
  );
}

// `locale -a` says en_US.utf8 for en_US.UTF-8.
function comparable(name: string): string {
  return name.replace(/\.[^@]*/, (charset) => charset.toLowerCase().replaceAll('-', ''));
}
