// `npx tsx test/compatibility/freeze.ts CHECKOUT` freezes the release in that built checkout, in releases/COMMIT.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { withLab } from '../lab/harness/index.ts';
import { frozenRelease } from './support/releases.ts';
import { surfaceOf } from './support/surface.ts';
import { exportedNames, typeFields } from './support/types.ts';

if (process.argv.length !== 3) throw new Error('Name the folder of a built checkout of the release.');
const checkout = resolve(process.argv[2]);
const { stdout: commit } = await execa('git', ['rev-parse', '--short=7', 'HEAD'], { cwd: checkout });
const release = frozenRelease(commit);
const save = (file, data) => writeFileSync(release.path(file), `${JSON.stringify(data, undefined, 1)}\n`);

// This fails for a release that is frozen already, whose files must never change.
mkdirSync(release.path(''));
save('surface.json', await surfaceOf(checkout));
const shipped = ['bin', 'lib', 'tasks', 'playbooks', 'inventory', ':!*.ts'];
save('files.json', (await execa('git', ['ls-files', ...shipped], { cwd: checkout, lines: true })).stdout);
const names = await exportedNames(checkout);
save('types.json', { ...names, fields: await typeFields(checkout, join(import.meta.dirname, 'site'), names) });
const record = join(import.meta.dirname, 'support/record.ts');
process.exitCode = await withLab(process.execPath, ['--import=tsx', record, checkout, commit]);
