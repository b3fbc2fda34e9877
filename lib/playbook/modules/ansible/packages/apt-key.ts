import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import { type Built, defineModule, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { anyText, nodePath } from '../../params.ts';
import { word } from './built.ts';
import { afterDownload } from './download.ts';
import { editBytes } from './edit-bytes.ts';
import { withKeyAt, withKeyFile } from './key-file.ts';
import { hasId, isArmored, type Key, keysIn, parseId } from './openpgp.ts';

const [MAIN_KEYRING, FOLDER] = ['/etc/apt/trusted.gpg', '/etc/apt/trusted.gpg.d'];

type Keyrings = Map<string, Key[]>;

export const aptKey = defineModule({
  name: 'apt_key',
  summary: 'Adds a key to those that apt trusts, or removes it.',
  differences: [
    "It needs neither apt-key nor gpg, so a keyring has the same keys without gpg's own notes on them, and no copy ending in `~`.",
    'A plan downloads no key. Without `id`, it goes by the last one that the node has downloaded.',
    'A key that has expired counts as present.',
  ],
  params: {
    id: word,
    url: word,
    data: anyText,
    file: nodePath,
    keyserver: word,
    keyring: nodePath,
    state: choice(['present', 'absent']),
    validate_certs: flag(),
  },
  build(values, context) {
    const { data, file, keyserver, keyring, state = 'present' } = values;
    const id = values.id ? parseId(values.id) : undefined;
    if ([data, file, keyserver, values.url].filter(Boolean).length > 1)
      return failure('parameters are mutually exclusive: data|file|keyserver|url');
    if (keyserver && !values.id) return failure('Missing key_id, required with keyserver.');
    if (!id && (values.id || !(data || file || values.url)))
      return failure('Invalid key_id', { id: values.id ?? null });
    const url = keyserver ? lookupUrl(keyserver, id ?? '') : values.url;

    const settle = (wanted: string, offered: Key[], orFetch?: () => Work): Work =>
      withKeyrings(keyring, (keyrings) => {
        const holders = [...keyrings].flatMap(([path, keys]) => (keys.some((key) => hasId(key, wanted)) ? path : []));
        const result = { id: values.id ?? wanted, key_id: wanted, fp: wanted.slice(-16), short_id: wanted.slice(-8) };
        if (state === 'absent')
          return edited(holders, (keys) => keys.filter((key) => !hasId(key, wanted)), result, context);
        if (holders.length > 0) return { result };
        if (orFetch) return orFetch();
        if (!offered.some((key) => hasId(key, wanted)))
          return failure(`The key ${wanted} is not among those that were given.`, result);
        // A key server may send along what nobody asked for.
        const added = keyserver ? offered.filter((key) => hasId(key, wanted)) : offered;
        const isKept = (key: Key): boolean =>
          !added.some(({ fingerprints }) => fingerprints[0] === key.fingerprints[0]);
        return edited([keyring ?? MAIN_KEYRING], (keys) => [...keys.filter(isKept), ...added], result, context);
      });
    const withContent = (content: Buffer): Work => {
      const offered = keysIn(content);
      const wanted = id ?? offered[0]?.fingerprints[0]?.slice(-16);
      return wanted
        ? settle(wanted, offered)
        : failure(`Unable to extract key from '${file ?? (url ? 'the download' : 'inline data')}'`);
    };
    const obtain = (): Work => {
      if (data) return withContent(Buffer.from(data));
      if (file) return withKeyFile(file, withContent);
      if (!url) return failure('No key to add. Give one of data, file, keyserver and url.');
      const withoutCopy = (): Work => afterDownload(keyring ?? MAIN_KEYRING, 'update', url);
      return withKeyAt({ url, validateCerts: values.validate_certs }, context, withContent, withoutCopy);
    };
    // Only a missing key is downloaded. That cannot follow a question about paths, so this one is asked by itself.
    return id && url && state === 'present'
      ? { ...settle(id, [], obtain), about: undefined, isGuess: true }
      : id && state === 'absent'
        ? settle(id, [])
        : obtain();
  },
});

function withKeyrings(keyring: string | undefined, next: (keyrings: Keyrings) => Work): Work {
  const files = keyring ? quote(keyring) : `${MAIN_KEYRING} ${FOLDER}/*.gpg ${FOLDER}/*.asc`;
  const script = `for file in ${files}; do [ ! -f "$file" ] || { base64 -w0 "$file" && printf ' %s\\n' "$file"; }; done`;
  const parse = (output: string): Keyrings =>
    new Map(
      [...output.matchAll(/^(\S*) (.+)$/gm)].map(([, content = '', path = '']) => [
        path,
        keysIn(Buffer.from(content, 'base64')),
      ]),
    );
  return question(probe(script, parse), { about: keyring ? [keyring] : [MAIN_KEYRING, FOLDER], next });
}

function edited(
  paths: string[],
  change: (keys: Key[]) => Key[],
  result: Record<string, unknown>,
  context: ModuleContext,
): Built {
  const edit = (path: string, content: Buffer = Buffer.alloc(0)): Buffer | undefined => {
    const keys = keysIn(content);
    const wanted = change(keys);
    if (wanted.length === 0 && keys.length > 0) return path === MAIN_KEYRING ? Buffer.alloc(0) : undefined;
    if (isArmored(content) || path.endsWith('.asc') || (content.length > 0 && keys.length === 0))
      throw new NodeError(`${path} is not a binary keyring`, {
        remedy: 'Name a keyring that ends with .gpg, or write this one with `copy`.',
      });
    return Buffer.concat(wanted.map(({ packets }) => packets));
  };
  const resources = paths.map((path) => editBytes(path, (content) => edit(path, content), {}, context));
  return { resources, placement: { slot: SLOT.files }, mayShare: true, result: () => result };
}

/** HKP is HTTP on a port of its own. */
export function lookupUrl(keyserver: string, id: string): string {
  const [, scheme = 'hkp', host = ''] = /^(?:(\w+):\/\/)?([^/]*)/.exec(keyserver) ?? [];
  const port = scheme === 'hkp' && !/:\d+$/.test(host) ? ':11371' : '';
  return `${scheme.endsWith('s') ? 'https' : 'http'}://${host}${port}/pks/lookup?op=get&options=mr&search=0x${id}`;
}
