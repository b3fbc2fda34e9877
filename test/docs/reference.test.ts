import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { currentPage, PAGE } from '../../.ci/reference.ts';

describe('docs/inventory.md', () => {
  it('lists the keys of the schema', () => {
    expect(readFileSync(PAGE, 'utf8') === currentPage(), 'The schema has changed: run `npm run docs`').to.equal(true);
  });
});
