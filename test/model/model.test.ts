import { expect } from 'chai';
import { readPackageFile } from '../../lib/package-files.ts';
import { describeOnScratch } from '../engine/support/scratch-cluster.ts';
import { explore } from './explore.ts';
import { FAULTS } from './faults.ts';

describeOnScratch('the engine, against a model of what each file must hold', () => {
  for (const sequences of [30, 300]) {
    it(`agrees with it in ${sequences} random sequences${sequences > 30 ? ' [long]' : ''}`, async function () {
      this.timeout(600_000);
      expect(await explore(sequences, Number(process.env.SEED ?? 1))).to.be.above(sequences);
    });
  }
});

describe('the faults that the model test is shown to find', () => {
  for (const [name, { file, from }] of Object.entries(FAULTS))
    it(`can still be put into the source: ${name}`, () => expect(readPackageFile(file)).to.include(from));
});
