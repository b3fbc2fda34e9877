import { expect } from 'chai';
import fc from 'fast-check';
import { matchesGlob } from '../../lib/glob.ts';
import { evaluateSelector, selectHosts } from '../../lib/inventory/select.ts';
import { load } from '../support/describe.ts';

const { nodes } = load(`nodes:
  - { name: cp-1, address: 192.0.2.1, roles: [control-plane], labels: { zone: a } }
  - { name: w-1, address: 192.0.2.2, roles: [worker], labels: { zone: a } }
  - { name: w-2, address: 192.0.2.3, roles: [worker], labels: { zone: b } }
  - { name: master, address: 192.0.2.4 }
`);
const select = (selector) => selectHosts(selector, nodes).map(({ name }) => name);

describe('selectors', () => {
  const cases = {
    all: 'cp-1 w-1 w-2 master',
    'w-2, cp-1': 'cp-1 w-2',
    Workers: 'w-1 w-2',
    masters: 'cp-1',
    master: 'master',
    '*-1': 'cp-1 w-1',
    'zone=a': 'cp-1 w-1',
    'worker&zone!=a': 'w-2',
    'worker & zone=a': 'w-1',
    'worker,cp-1,&zone=a': 'cp-1 w-1',
    '!w-1,worker': 'w-2',
    'worker!w-1': 'w-2',
    '!worker': 'cp-1 master',
    'etcd,w-1': 'w-1',
  };
  for (const [selector, names] of Object.entries(cases)) {
    it(`${selector} selects ${names}`, () => expect(select(selector).join(' ')).to.equal(names));
  }

  it('refuses what matches nothing, also in an exclusion', () => {
    expect(() => select('wrokers')).to.throw(/--hosts: "wrokers" matches no node\s+Did you mean "workers"/);
    expect(() => select('worker,!w-l')).to.throw('Did you mean "w-1"');
    expect(() => select('zone=c')).to.throw('Did you mean "zone=a"');
    for (const selector of ['', ',', '&', '!', 'etcd', 'w-1&w-2', 'constructor'])
      expect(() => select(selector), selector).to.throw('matches no node');
  });

  it('obeys the laws of sets', () => {
    const word = fc.constantFrom('all', 'worker', 'etcd', 'w-?', 'cp-1', 'zone=a', 'zone=*');
    const has = (selector, node) => evaluateSelector(selector, nodes).nodes.includes(node);
    fc.assert(
      fc.property(word, word, fc.constantFrom(...nodes), (a, b, node) => {
        expect(has(`${a},${b}`, node)).to.equal(has(a, node) || has(b, node));
        expect(has(`${a}&${b}`, node)).to.equal(has(a, node) && has(b, node));
        expect(has(`${a},!${b}`, node)).to.equal(has(a, node) && !has(b, node));
      }),
    );
  });

  it('matches globs as a regular expression would', () => {
    const made = (letters) => fc.string({ unit: fc.constantFrom(...letters.split('')), maxLength: 7 });
    fc.assert(
      fc.property(made('ab.*?'), made('ab.'), (pattern, text) => {
        const source = pattern.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
        expect(matchesGlob(pattern, text)).to.equal(new RegExp(`^${source}$`).test(text));
      }),
      { numRuns: 2000 },
    );
    expect(matchesGlob(`${'*a'.repeat(40)}b`, 'a'.repeat(200))).to.equal(false);
  });
});
