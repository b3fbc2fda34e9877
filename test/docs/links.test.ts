import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { expect } from 'chai';
import { packagePath } from '../../lib/package-files.ts';
import { PAGES, proseOf } from './pages.ts';

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe("the manual's links", () => {
  it('lead to files and headings that exist', () => {
    const broken = PAGES.flatMap((page) =>
      [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].flatMap(([link, file, anchor]) => {
        const target = file ? posix.join(posix.dirname(page), file) : page;
        return existsSync(packagePath(target)) && (!anchor || anchorsOf(target).includes(anchor))
          ? []
          : `${page}: ${link}`;
      }),
    );
    expect(broken.join('\n')).to.equal('');
  });
});
