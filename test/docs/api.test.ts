import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../lib/package-files.ts';

const read = (file) => readFileSync(packagePath(file), 'utf8');
const listedIn = (file) =>
  [...read(file).matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, list]) =>
    list.split(/,(?![^/]*\*\/)/).filter((item) => item.trim()),
  );

describe('the public API', () => {
  it('is named whole in docs/tasks.md', () => {
    const page = read('docs/tasks.md');
    const names = ['lib/api/tasks.ts', 'lib/index.ts'].flatMap(listedIn).map((item) => item.match(/\w+/g).at(-1));
    expect(names).to.include.members(['defineTask', 'Report']);
    expect(names.filter((name) => !new RegExp(`\\b${name}\\b`).test(page))).to.eql([]);
  });

  it('marks all else as deprecated', () => {
    const items = listedIn('lib/api/deprecated.ts');
    expect(items).not.to.be.empty;
    expect(items.filter((item) => !item.includes('@deprecated'))).to.eql([]);
  });
});
