import { expect } from 'chai';
import { emptyState, parseState, serializeState } from '../../lib/engine/state/state.ts';

describe('node state', () => {
  it('keeps only the actions that something names', () => {
    const actions = Object.fromEntries(
      ['a', 'b'].map((subject) => [`restart ${subject}`, { verb: 'restart', subject, script: '' }]),
    );
    const state = { ...emptyState(), pending: [{ owner: 'proxy', action: 'restart a' }], actions };
    expect(parseState(serializeState(state)).actions).to.have.keys('restart a');
  });

  for (const text of ['', '{"version":1', 'null', '[]', '{"version":1,"resources":[]}']) {
    it(`is reported as damaged when it reads ${JSON.stringify(text)}`, () => {
      expect(() => parseState(text)).to.throw('is damaged');
    });
  }

  const memo = { path: '/etc/a', sensitive: false, hadOriginal: false };
  const record = { id: 'file:/etc/a', kind: 'file', name: '/etc/a', owner: 'task', notify: [], memo };
  const stateWith = (changes) => JSON.stringify({ ...emptyState(), resources: [record], ...changes });

  it('opens with a whole record', () => expect(parseState(stateWith({})).resources).to.eql([record]));

  for (const [what, changes] of Object.entries({
    'a record is null': { resources: [null] },
    'a record has lost its memo': { resources: [{ ...record, memo: undefined }] },
    'a memo does not say whether there was an original': {
      resources: [{ ...record, memo: { ...memo, hadOriginal: undefined } }],
    },
    'a memo names another file': { resources: [{ ...record, memo: { ...memo, path: '/etc/passwd' } }] },
    'a pending action is unknown': { pending: [{ owner: 'task', action: 'restart a' }] },
    'an action has no script': { actions: { 'restart a': { verb: 'restart', subject: 'a' } } },
  })) {
    it(`is reported as damaged when ${what}`, () =>
      expect(() => parseState(stateWith(changes))).to.throw('is damaged'));
  }

  it('is refused when a newer release wrote it', () => {
    expect(() => parseState('{"version":2}')).to.throw('a newer provision wrote');
  });
});
