import { choice, flag, integer } from '../../../../document/fields.ts';
import { allProbes } from '../../../../remote/probe.ts';
import { readFile } from '../../../../resources/file-content.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { type Built, defineModule, failure, question, SLOT, type Work } from '../../module.ts';
import { anyText, commaList, noEffect, required } from '../../params.ts';
import { mode } from '../attributes.ts';
import { word } from './built.ts';
import { afterDownload, isUrl, shownUrl } from './download.ts';
import { editBytes } from './edit-bytes.ts';
import { withKeyAt } from './key-file.ts';
import { isArmored } from './openpgp.ts';

const words = commaList(word);
const READABLE = (): number => 0o644;
const FIELD_NAMES: Record<string, string> = { name: 'X-Repolib-Name', uris: 'URIs' };

export const deb822Repository = defineModule({
  name: 'deb822_repository',
  summary: 'Writes or removes a source of apt in `/etc/apt/sources.list.d/NAME.sources`, and its key.',
  differences: ['A plan downloads no key, so it goes by the last one that the node has downloaded.'],
  params: {
    name: required(word),
    state: choice(['present', 'absent']),
    types: words,
    uris: words,
    suites: words,
    components: words,
    architectures: words,
    languages: words,
    targets: words,
    signed_by: anyText,
    inrelease_path: word,
    date_max_future: integer(0, 2 ** 31),
    enabled: flag(),
    trusted: flag(),
    pdiffs: flag(),
    by_hash: flag(),
    check_date: flag(),
    check_valid_until: flag(),
    allow_insecure: flag(),
    allow_weak: flag(),
    allow_downgrade_to_insecure: flag(),
    mode,
    install_python_debian: noEffect('The node needs no Python.'),
  },
  build({ state, mode: fileMode = READABLE, types = ['deb'], ...fields }, context): Work {
    const slug = fields.name
      .toLowerCase()
      .replaceAll(/[_\s]+/g, '-')
      .replaceAll(/[^a-z\d-]/g, '');
    const dest = `/etc/apt/sources.list.d/${slug}.sources`;
    const [armored, binary] = [`/etc/apt/keyrings/${slug}.asc`, `/etc/apt/keyrings/${slug}.gpg`];
    const placement = { slot: SLOT.files };
    if (state === 'absent') {
      const resources = [dest, armored, binary].map((path) => editBytes(path, () => undefined, {}, context));
      return { resources, placement, mayShare: true, result: () => ({ repo: null, dest, key_filename: binary }) };
    }
    const wrong = types.filter((type) => type !== 'deb' && type !== 'deb-src');
    if (wrong.length > 0)
      return failure(`value of types must be one or more of: deb, deb-src. Got no match for: ${wrong.join(', ')}`);
    const write = (signed_by: string | undefined, key: Resource[] = []): Built => {
      const repo = formatSource({ ...fields, types, signed_by, install_python_debian: undefined });
      return {
        resources: [...key, editBytes(dest, () => Buffer.from(repo), { mode: fileMode }, context)],
        placement,
        mayShare: true,
        result: () => ({ repo, dest, key_filename: signed_by?.startsWith('/') ? signed_by : null }),
      };
    };
    const url = fields.signed_by;
    if (url === undefined || !isUrl(url)) return write(url);
    const withKey = (key: Buffer): Work => {
      const path = isArmored(key) ? armored : binary;
      if (key.length === 0) return failure(`The key at ${shownUrl(url)} is empty.`);
      return write(path, [editBytes(path, () => key, { mode: READABLE }, context)]);
    };
    // Ansible may have put the key there.
    const withoutCopy = (): Work =>
      question(allProbes([readFile(armored), readFile(binary)]), {
        about: [armored, binary],
        next(found) {
          const key = found.find(Boolean)?.content;
          return key ? withKey(key) : write(armored, afterDownload(armored, 'create', url).resources);
        },
      });
    return withKeyAt({ url }, context, withKey, withoutCopy);
  },
});

export function formatSource(fields: Record<string, string | number | boolean | string[] | undefined>): string {
  return Object.keys(fields)
    .sort()
    .flatMap((key) => {
      const value = fields[key];
      if (value === undefined) return [];
      const name = FIELD_NAMES[key] ?? key.replaceAll('_', '-').replaceAll(/\b\w/g, (letter) => letter.toUpperCase());
      const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : [value].flat().join(' ');
      if (!text.includes('\n')) return `${name}:${text && ' '}${text}\n`;
      return `${name}:\n${text
        .trim()
        .split('\n')
        .map((line) => `    ${line.trim() || '.'}\n`)
        .join('')}`;
    })
    .join('');
}
