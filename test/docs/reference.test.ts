import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { currentModulesPage, MODULES_PAGE } from '../../.ci/module-reference.ts';
import { currentPage, PAGE } from '../../.ci/reference.ts';

describe('docs/inventory.md', () => {
  it('lists the keys of the schema', () => {
    expect(readFileSync(PAGE, 'utf8') === currentPage(), 'The schema has changed: run `npm run docs`').to.equal(true);
  });
});

describe('docs/modules.md', () => {
  it('lists the keys of each module', () => {
    expect(
      readFileSync(MODULES_PAGE, 'utf8') === currentModulesPage(),
      'A module has changed: run `npm run docs`',
    ).to.equal(true);
  });
});
