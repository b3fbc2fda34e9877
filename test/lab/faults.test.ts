import { expect } from 'chai';
import { KINDS, prepareFaults, shuffled } from '../faults/faults.ts';
import { attachLab } from './harness/index.ts';

describe('a sample of the fault suite', () => {
  let suite;
  before(async () => {
    suite = await prepareFaults(attachLab());
  });

  for (const [index, kind] of KINDS.entries()) {
    for (const role of ['holder', 'worker']) {
      it(`recovers when we ${kind} during the transaction of the ${role}${role === 'worker' ? ' [long]' : ''}`, async () => {
        const candidates = suite.faults.filter((fault) => fault.kind === kind && fault.role === role).slice(8, -12);
        const [fault] = shuffled(candidates, Number(process.env.SEED ?? 1) + index);
        expect((await suite.inject(fault)).hit).to.be.a('string');
      });
    }
  }
});
