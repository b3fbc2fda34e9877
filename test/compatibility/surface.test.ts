import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'chai';
import { keysOf, OFFLINE_COMMANDS } from './support/documents.ts';
import { frozenReleases, lostFrom, operatorOf, TODAY } from './support/releases.ts';
import { surfaceOf } from './support/surface.ts';
import { typeFields } from './support/types.ts';

for (const release of frozenReleases()) {
  describe(`the public surface of ${release.name}`, () => {
    let site;
    let today;
    before(async () => {
      site = release.unpack('site');
      today = await surfaceOf(TODAY);
    });

    for (const [part, frozen] of Object.entries(release.read('surface.json'))) {
      it(`keeps its ${part}`, () => {
        expect(lostFrom(frozen, today[part])).to.eql([]);
      });
    }

    it('keeps its types with their fields, and its programs type-check', async () => {
      const { fields, ...names } = release.read('types.json');
      expect(lostFrom(fields, await typeFields(TODAY, site, names))).to.eql([]);
    }).timeout(120_000);

    it('keeps the paths of its files, for imports and for `shellScript`', async () => {
      const { shellScript } = await import(join(TODAY, 'dist/library.js'));
      const { resolve } = createRequire(join(TODAY, 'package.json'));
      for (const path of release.read('files.json')) {
        expect(resolve(`provision/${path}`)).to.satisfy(existsSync);
        if (path.endsWith('.sh')) expect(shellScript(path)).to.have.length.above(10);
      }
    });

    it('reads its --facts file', async () => {
      const { ok, errors } = await operatorOf(TODAY, site)(`render --out given --facts ${release.path('facts.json')}`);
      expect(ok, JSON.stringify(errors)).to.equal(true);
    });

    for (const [label, line] of Object.entries(OFFLINE_COMMANDS)) {
      it(`keeps the JSON keys and the exit status of ${label}`, async () => {
        const document = await operatorOf(TODAY, site)(line);
        expect(lostFrom(release.read('documents.json')[label], keysOf(document))).to.eql([]);
      });
    }
  });
}
