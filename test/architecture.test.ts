import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect } from 'chai';
import { packagePath } from '../lib/package-files.ts';

const sources = ['lib', 'tasks'].flatMap((top) =>
  readdirSync(packagePath(top), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => ({ file: `${top}/${name}`, text: readFileSync(packagePath(`${top}/${name}`), 'utf8') })),
);
const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, target]) => ({
    file,
    target: posix.join(posix.dirname(file), target),
  })),
);
const folderOf = (file) => (file.split('/').length > 2 ? file.split('/').slice(0, 2).join('/') : undefined);

// Files directly in lib/ are leaves that anyone may use; task-api.ts is the way in for tasks.
const MAY_IMPORT = {
  'lib/document': [],
  'lib/remote': [],
  'lib/resources': ['lib/remote'],
  'lib/inventory': ['lib/document'],
  'lib/import': ['lib/document', 'lib/inventory', 'lib/playbook'],
  'lib/playbook': ['lib/document', 'lib/inventory'],
  'lib/engine': ['lib/document', 'lib/inventory', 'lib/playbook', 'lib/resources', 'lib/remote'],
};

describe('the architecture', () => {
  for (const [folder, allowed] of Object.entries(MAY_IMPORT)) {
    it(`lets ${folder} import only ${allowed.join(', ') || 'the leaves'}`, () => {
      const isAllowed = (target) =>
        folderOf(target) ? [folder, ...allowed].includes(folderOf(target)) : /^lib\/(?!task-api)/.test(target);
      const own = imports.filter(({ file }) => folderOf(file) === folder);
      expect(own).not.to.be.empty;
      expect(own.filter(({ target }) => !isAllowed(target))).to.eql([]);
    });
  }

  it('has no circle of imports among the importers, of types either', () => {
    let left = imports.filter(({ file }) => folderOf(file) === 'lib/import');
    for (let count = Infinity; left.length < count; ) {
      count = left.length;
      const importing = new Set(left.map(({ file }) => file));
      left = left.filter(({ target }) => importing.has(target));
    }
    expect(left).to.eql([]);
  });

  it("lets a task import only the task API and another task's index", () => {
    const strays = imports.filter(
      ({ file, target }) =>
        file.startsWith('tasks/') &&
        target !== 'lib/task-api.ts' &&
        folderOf(target) !== folderOf(file) &&
        !/^tasks\/[\w-]+\/index\.ts$/.test(target),
    );
    expect(strays).to.eql([]);
  });

  it('lets nothing below lib/cli print or exit', () => {
    const loud = sources.filter(
      ({ file, text }) =>
        !file.startsWith('lib/cli/') && /process\.exit|console\.|process\.std(out|err)\.write/.test(text),
    );
    expect(loud.map(({ file }) => file)).to.eql([]);
  });
});
