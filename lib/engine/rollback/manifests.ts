import { NodeError } from '../../errors.ts';
import { allProbes, mapProbe, type Probe, probe } from '../../remote/probe.ts';
import { commandLine, quote } from '../../remote/quote.ts';
import { fingerprintOf, readAnyFile, readFile } from '../../resources/file-content.ts';
import { type FileContent, isInternal } from '../../resources/resource.ts';
import { damaged } from '../state/history.ts';
import { digestOfText, type Manifest, type RunRecord } from '../state/run-record.ts';
import { FORMAT_VERSION } from '../state/stored.ts';

// What the first release put before the script of each validation.
const PREAMBLE = /^[^]*?\/removed"\n}\n/;

/** The manifest of a transaction. It throws unless that is the one which the transaction wrote. */
export function readManifest(folder: string, record: RunRecord): Probe<Manifest> {
  if (record.manifest === undefined) return deriveManifest(folder, record);
  const path = `${folder}/manifest.json`;
  return mapProbe(readFile(path), (found) => {
    if (!found) throw damaged(path, 'missing');
    if (digestOfText(found.content) !== record.manifest) throw damaged(path);
    const manifest = JSON.parse(String(found.content)) as Manifest;
    if (manifest.version <= FORMAT_VERSION) return manifest;
    throw new NodeError(`a newer provision wrote ${path}`, { remedy: 'Upgrade provision.' });
  });
}

// The first release wrote no manifest. But its commit.sh names the digest that each file had, and the attributes that
// it was given; and the scripts of its validations lie beside it.
function deriveManifest(folder: string, { files, changes }: RunRecord): Probe<Manifest> {
  const copies = (prefix: string): Probe<(FileContent | undefined)[]> =>
    allProbes(files.map((_, index) => readAnyFile(`${folder}/${prefix}.${index}`)));
  const scripts = probe(
    `for file in ${quote(folder)}/validation.*; do [ ! -f "$file" ] || { cat "$file" && printf '\\0'; }; done`,
    (output) => output.split('\0'),
  );
  const parts = allProbes([readFile(`${folder}/commit.sh`), copies('old'), copies('new'), scripts]);
  return mapProbe(parts, ([commit, backups, results, validations]) => {
    const wordsAfter = (...start: string[]): string[] | undefined =>
      String(commit?.content)
        .split(` ${commandLine(...start)} `)[1]
        ?.split(' ');
    const entries = files.map((path, index): Manifest['files'][number] => {
      const [backup, result] = [backups[index], results[index]];
      const [digest] = isInternal(path) ? ['absent'] : (wordsAfter('unchanged', path) ?? []);
      if (digest === undefined) throw damaged(`${folder}/commit.sh`, commit ? 'damaged' : 'missing');
      if (digest !== 'absent' && !backup) throw damaged(`${folder}/old.${index}`, 'missing');
      const [mode, owner = '', group = ''] = wordsAfter('put', `new.${index}`, path) ?? [];
      return {
        path,
        before: backup && digest !== 'absent' ? { ...fingerprintOf(backup), digest } : undefined,
        after: result && mode ? { ...fingerprintOf(result), mode: Number.parseInt(mode, 8), owner, group } : undefined,
        // It did not keep the new content of a large file.
        isUnknown: mode !== undefined && !result,
      };
    });
    return {
      version: FORMAT_VERSION,
      files: entries,
      resources: changes.map(({ task, resource }) => ({ owner: task, name: resource })),
      validations: changes.flatMap(({ task, resource: path }) =>
        validations
          .map((script) => script.replace(PREAMBLE, ''))
          .filter((script) => script.includes(`file=$(staged ${quote(path)})\n`))
          .map((script) => ({ owner: task, name: `validating ${path}`, script, remedy: '', paths: [path] })),
      ),
      groups: [],
    };
  });
}
