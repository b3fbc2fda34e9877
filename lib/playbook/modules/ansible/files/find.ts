import { posix } from 'node:path';
import { remember } from '../../../../collections.ts';
import { flag, integer } from '../../../../document/fields.ts';
import { allProbes, type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine, shellScript } from '../../../../remote/quote.ts';
import { type Answer, defineModule, question } from '../../module.ts';
import { commaList, nodePath, normalPath, required, type Values } from '../../params.ts';
import { FILTERS, filterFor, roughTests } from './find-filter.ts';
import { type Entry, parseEntry } from './look-at.ts';
import { forGrep, regexp } from './regexp.ts';
import { checksumAlgorithm, statOf } from './stat.ts';

const params = {
  paths: required(commaList(nodePath), 'path', 'name'),
  recurse: flag(),
  depth: integer(0, 2 ** 31),
  follow: flag(),
  ...FILTERS,
  contains: regexp,
  read_whole_file: flag(),
  get_checksum: flag(),
  checksum_algorithm: checksumAlgorithm,
};

type Options = Values<typeof params>;
type Hit = { path: string; entry: Entry; checksum?: string };
/** Undefined for what is no folder. */
type Listing = { examined: number; hits: Hit[] } | undefined;

export const find = defineModule({
  name: 'find',
  summary: 'Lists the paths in some folders that meet conditions.',
  differences: [
    'The node needs `find`. `contains` is searched there by `grep -P`, byte by byte, so that large files stay on the node. It therefore takes no `encoding`.',
  ],
  params,
  isReadOnly: true,
  build(values) {
    const about = values.paths.map(normalPath);
    return question(allProbes(about.map((folder) => listingOf(folder, values))), {
      about,
      next(listings) {
        const hits = listings.flatMap((listing) => listing?.hits ?? []);
        const reads = values.get_checksum || values.contains !== undefined;
        if (!reads || hits.length === 0) return answerOf(hits, listings, values);
        return question(contentsOf(hits, values), { about, next: (passed) => answerOf(passed, listings, values) });
      },
    });
  },
});

function listingOf(folder: string, values: Options): Probe<Listing> {
  const depth = values.recurse ? values.depth || 4096 : 1;
  const args = [folder, values.follow ? '-L' : '-H', depth, values.recurse ? depth + 1 : 1, ...roughTests(values)];
  const passes = filterFor(values);
  return probe(shellScript('lib/playbook/modules/ansible/files/shell/find.sh', ...args), (output) => {
    const [head, ...fields] = output.split('\0');
    if (!head) return undefined;
    const [now = 0, examined = 0] = head.split(' ').map(Number);
    const all = fields.flatMap((path, index) =>
      index % 2 ? { path, entry: parseEntry(fields[index - 1] ?? '') } : [],
    );
    return { examined, hits: inWalkOrder(all.filter(({ path, entry }) => passes(posix.basename(path), entry, now))) };
  });
}

/** As Ansible lists them: a folder's files, then its folders, then what is in those. */
function inWalkOrder(hits: Hit[]): Hit[] {
  const ranks = new Map<string, string>();
  const rankOf = (folder: string): string =>
    folder === '/'
      ? ''
      : remember(ranks, folder, () => `${rankOf(posix.dirname(folder))}2${String(ranks.size).padStart(9, '0')}`);
  return hits
    .map((hit) => ({ hit, rank: rankOf(posix.dirname(hit.path)) + Number(hit.entry.type === 'directory') }))
    .toSorted((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
    .map(({ hit }) => hit);
}

/** Those that have the text, with their checksums. */
function contentsOf(hits: Hit[], values: Options): Probe<Hit[]> {
  const { contains, read_whole_file, file_type = 'file', checksum_algorithm = 'sha1' } = values;
  const pattern = forGrep(contains ?? '', false);
  const search = commandLine('grep', ...(read_whole_file ? ['-zaqP', pattern] : ['-aqP', `^(?:${pattern})`]));
  const test = contains !== undefined && file_type === 'file' ? `${search} -- "$file"` : 'true';
  const sum = values.get_checksum ? `${checksum_algorithm}sum <"$file"` : 'echo';
  const files = hits.filter(({ entry }) => entry.type === 'file');
  const script = `${commandLine('set', '--')} ${files.map(({ path }) => commandLine(path)).join(' ')}
for file; do { ${test} && ${sum}; } 2>/dev/null || echo no; done`;
  return probe(script, (output) => {
    const lines = output.split('\n');
    const said = new Map(files.map((hit, index) => [hit, lines[index]?.split(' ')[0]]));
    return hits.flatMap((hit) => (said.get(hit) === 'no' ? [] : { ...hit, checksum: said.get(hit) }));
  });
}

function answerOf(hits: Hit[], listings: Listing[], { paths, limit }: Options): Answer {
  const files = hits.slice(0, limit).map(({ path, entry, checksum }) => ({
    path,
    pw_name: '',
    gr_name: '',
    ...statOf(entry),
    ...(checksum && { checksum }),
  }));
  const skipped = paths.filter((_, index) => !listings[index]);
  const usual = files.length === limit ? 'Limit of matches reached' : 'All paths examined';
  return {
    result: {
      files,
      matched: files.length,
      examined: listings.reduce((sum, listing) => sum + (listing?.examined ?? 0), 0),
      skipped_paths: Object.fromEntries(skipped.map((path) => [path, `'${path}' is not a directory`])),
      msg: skipped.length > 0 ? 'Not all paths examined, check warnings for details' : usual,
    },
  };
}
