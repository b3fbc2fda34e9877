import { expect } from 'chai';
import { emptyState, parseState, serializeState } from '../../lib/engine/state.ts';

describe('node state', () => {
  it('keeps only the actions that something names', () => {
    const actions = { 'restart a': { verb: 'restart' }, 'restart b': { verb: 'restart' } };
    const state = { ...emptyState(), pending: [{ owner: 'proxy', action: 'restart a' }], actions };
    expect(parseState(serializeState(state)).actions).to.have.keys('restart a');
  });

  for (const text of ['', '{"version":1', 'null', '[]', '{"version":1,"resources":[]}']) {
    it(`is reported as damaged when it reads ${JSON.stringify(text)}`, () => {
      expect(() => parseState(text)).to.throw('is damaged');
    });
  }

  it('is refused when a newer release wrote it', () => {
    expect(() => parseState('{"version":2}')).to.throw('a newer provision wrote');
  });
});
