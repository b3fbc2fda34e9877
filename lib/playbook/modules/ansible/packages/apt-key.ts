import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { type Probe, probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import {
  type Built,
  defineModule,
  failure,
  type ModuleContext,
  question,
  type Result,
  SLOT,
  type Work,
} from '../../module.ts';
import { anyText, nodePath, type Values } from '../../params.ts';
import { word } from './built.ts';
import { afterDownload } from './download.ts';
import { editBytes } from './edit-bytes.ts';
import { withKeyAt, withKeyFile } from './key-file.ts';
import { hasId, isArmored, type Key, keysIn, parseId } from './openpgp.ts';

const [MAIN_KEYRING, FOLDER] = ['/etc/apt/trusted.gpg', '/etc/apt/trusted.gpg.d'];

type Keyrings = Map<string, Key[]>;

const PARAMS = {
  id: word,
  url: word,
  data: anyText,
  file: nodePath,
  keyserver: word,
  keyring: nodePath,
  state: choice(['present', 'absent']),
  validate_certs: flag(),
};

type AptKey = Values<typeof PARAMS>;

export const aptKey = defineModule({
  name: 'apt_key',
  summary: 'Adds a key to those that apt trusts, or removes it.',
  differences: [
    "It needs neither apt-key nor gpg, so a keyring has the same keys without gpg's own notes on them, and no copy ending in `~`.",
    'A plan downloads no key. Without `id`, it goes by the last one that the node has downloaded.',
    'A key that has expired counts as present.',
  ],
  params: PARAMS,
  build(values, context) {
    const { data, file, keyserver, keyring, state } = values;
    const id = values.id ? parseId(values.id) : undefined;
    const sources = [data, file, keyserver, values.url].filter(Boolean);
    if (sources.length > 1) return failure('parameters are mutually exclusive: data|file|keyserver|url');
    if (keyserver && !values.id) return failure('Missing key_id, required with keyserver.');
    if (!id && (values.id || sources.length === 0)) return failure('Invalid key_id', { id: values.id ?? null });
    if (id && (state === 'absent' || sources.length === 0)) return settle(id, [], values, context);

    const withContent = (content: Buffer): Work => {
      const offered = keysIn(content);
      const wanted = id ?? offered[0]?.fingerprints[0]?.slice(-16);
      const origin = file ?? (data ? 'inline data' : 'the download');
      return wanted ? settle(wanted, offered, values, context) : failure(`Unable to extract key from '${origin}'`);
    };
    if (data) return withContent(Buffer.from(data));
    if (file) return withKeyFile(file, withContent);
    const url = values.url ?? lookupUrl(keyserver ?? '', id ?? '');
    const withoutCopy = (): Work => afterDownload(keyring ?? MAIN_KEYRING, 'update', url);
    const download = withKeyAt({ url, validateCerts: values.validate_certs }, context, withContent, withoutCopy);
    if (!id) return download;
    // Only a missing key is downloaded.
    return question(readKeyrings(keyring), {
      isGuess: true,
      next: (keyrings) => (holdersOf(id, keyrings).length > 0 ? { result: resultOf(id, values) } : download),
    });
  },
});

function settle(id: string, offered: Key[], values: AptKey, context: ModuleContext): Work {
  const { keyring, keyserver, state } = values;
  const result = resultOf(id, values);
  return question(readKeyrings(keyring), {
    about: keyring ? [keyring] : [MAIN_KEYRING, FOLDER],
    next(keyrings) {
      const holders = holdersOf(id, keyrings);
      if (holders.length > 0 === (state !== 'absent')) return { result };
      if (state === 'absent') return edited(holders, (keys) => keys.filter((key) => !hasId(key, id)), result, context);
      const named = offered.filter((key) => hasId(key, id));
      if (named.length === 0) return failure(`The key ${id} is not among those that were given.`, result);
      // A key server may send along what nobody asked for.
      const added = keyserver ? named : offered;
      const isKept = (key: Key): boolean => !added.some(({ fingerprints }) => fingerprints[0] === key.fingerprints[0]);
      return edited([keyring ?? MAIN_KEYRING], (keys) => [...keys.filter(isKept), ...added], result, context);
    },
  });
}

function holdersOf(id: string, keyrings: Keyrings): string[] {
  return [...keyrings].flatMap(([path, keys]) => (keys.some((key) => hasId(key, id)) ? path : []));
}

function resultOf(id: string, values: AptKey): Result {
  return { id: values.id ?? id, key_id: id, fp: id.slice(-16), short_id: id.slice(-8) };
}

function readKeyrings(keyring: string | undefined): Probe<Keyrings> {
  const files = keyring ? quote(keyring) : `${MAIN_KEYRING} ${FOLDER}/*.gpg ${FOLDER}/*.asc`;
  const script = `for file in ${files}; do [ ! -f "$file" ] || { base64 -w0 "$file" && printf ' %s\\n' "$file"; }; done`;
  const parse = (output: string): Keyrings =>
    new Map(
      [...output.matchAll(/^(\S*) (.+)$/gm)].map(([, content = '', path = '']) => [
        path,
        keysIn(Buffer.from(content, 'base64')),
      ]),
    );
  return probe(script, parse);
}

function edited(paths: string[], change: (keys: Key[]) => Key[], result: Result, context: ModuleContext): Built {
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
