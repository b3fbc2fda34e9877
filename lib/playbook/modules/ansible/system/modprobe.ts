import { choice } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { loadedModule } from '../../../../resources/loaded-module.ts';
import { type Built, defineModule, question, SLOT } from '../../module.ts';
import { matching, required } from '../../params.ts';
import { editText, type TextEdit } from '../edit-text.ts';
import { linesOf, textOf } from './lines.ts';

const [AT_BOOT, OPTIONS] = ['/etc/modules-load.d', '/etc/modprobe.d'];

export const modprobe = defineModule({
  name: 'modprobe',
  collection: 'community.general',
  summary: 'Loads or unloads a kernel module, and says whether it is loaded at boot.',
  differences: [
    'A file in which a line becomes a comment keeps its other lines as they are, where Ansible adds blank ones.',
  ],
  params: {
    name: required(matching(/^\w[\w-]*$/, 'the name of a module')),
    state: choice(['present', 'absent']),
    params: matching(/^[^\0\r\n]*$/, 'parameters on one line'),
    persistent: choice(['disabled', 'present', 'absent']),
  },
  build({ name, state = 'present', params = '', persistent = 'disabled' }, context) {
    const words = params.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
    const loading = loadedModule(
      name,
      state === 'present',
      words.map((word) => word.replaceAll(/(["'])(.*?)\1/g, '$2')),
    );
    const built = (edits: Map<string, TextEdit>): Built => ({
      resources: [...[...edits].flatMap(([path, edit]) => editText(path, edit, {}, context).resources), loading],
      placement: { slot: SLOT.scripts, closes: 'modules' },
      result: () => ({ name, state, params }),
    });
    if (persistent === 'disabled') return built(new Map());
    const grep = `${commandLine('grep', '-sHZF', '--', name)} ${quote(AT_BOOT)}/* ${quote(OPTIONS)}/* || true`;
    return question(
      probe(grep, (output) => linesOf(output).map((line) => line.split('\0'))),
      {
        about: [AT_BOOT, OPTIONS],
        isGuess: true,
        next: (mentions) => built(bootEdits(name, persistent === 'present' ? words : undefined, mentions)),
      },
    );
  },
});

/** The edits by path. `mentions` are pairs of a path and a line. Without `params`, the module is not to be loaded at boot. */
export function bootEdits(name: string, params: string[] | undefined, mentions: string[][]): Map<string, TextEdit> {
  const loads = new RegExp(`^ *${name} *([#;].*)?$`);
  const sets = new RegExp(`^options ${name} (\\w+=\\S+) *([#;].*)?$`);
  const within = (folder: string, pattern: RegExp): string[][] =>
    mentions.filter(([path = '', line = '']) => path.startsWith(folder) && pattern.test(line));
  const [loading, setting] = [within(AT_BOOT, loads), within(OPTIONS, sets)];
  const disabling = (found: string[][], pattern: RegExp): [string, TextEdit][] =>
    found.map(([path = '']) => [
      path,
      (text) => text && textOf(linesOf(text).map((line) => (pattern.test(line) ? `#${line}` : line))),
    ]);
  if (!params) return new Map([...disabling(loading, loads), ...disabling(setting, sets)]);

  const edits = new Map<string, TextEdit>();
  if (loading.length === 0) edits.set(`${AT_BOOT}/${name}.conf`, () => `${name}\n`);
  const present = new Set(setting.map(([, line = '']) => sets.exec(line)?.[1]));
  if (present.size === new Set(params).size && params.every((param) => present.has(param))) return edits;
  const options = textOf(params.map((param) => `options ${name} ${param}`)) || '\n';
  return new Map([...edits, ...disabling(setting, sets), [`${OPTIONS}/${name}.conf`, () => options]]);
}
