// SEED=7 COUNT=20000 npm run test:templates tries other cases.
import { expect } from 'chai';
import { whyLeftOut } from '../lab/harness/extras.ts';
import { ansibleCore, renderWithAnsible } from './ansible-core.ts';
import { generateCases } from './generate.ts';
import { agree, renderWithProvision } from './render.ts';
import { COLLECTION_RESULTS, RIGHT_RESULTS } from './right-results.ts';

const [SEED, COUNT] = [Number(process.env.SEED ?? 1), Number(process.env.COUNT ?? 10_000)];

const KNOWN_DIFFERENCES = [
  // Ansible passes over some undefined values in silence, and fails on others that nothing uses.
  ({ ours, theirs }) => /is undefined|has no attribute|UndefinedMarker/i.test(JSON.stringify([ours, theirs])),
  // It reports the failure of a filter only when the result is used.
  ({ source, ours }) => 'error' in ours && /ternary|type_debug|set _ =|\]\)\[|\| d(efault)?\(/.test(source),
  // An integer too large for a JavaScript number leaves a template as text.
  ({ theirs }) =>
    /\de\+\d\d|\d{16}/.test(JSON.stringify(theirs.value, (_, item) => (typeof item === 'string' ? '' : item)) ?? ''),
  // It writes a YAML alias for a value that comes twice.
  ({ theirs }) => /&id\d{3}/i.test(JSON.stringify(theirs)),
];

describe('templates beside the templar of ansible-core [long]', function () {
  this.timeout(1_800_000);

  before(async function () {
    await ansibleCore.ensure();
    const reason = whyLeftOut([ansibleCore]);
    if (!reason) return;
    console.log(`\nLeft out: "${this.test?.parent?.title}", because ${reason}`);
    this.skip();
  });

  it('have a table of right results that Ansible confirms', async () => {
    const theirs = await renderWithAnsible(RIGHT_RESULTS);
    expect(RIGHT_RESULTS.filter(({ result }, index) => !agree(result, theirs[index]))).to.deep.equal([]);
  });

  it('have a table for the collections that Ansible confirms', async function () {
    // A Python that has the whole of Ansible, with netaddr, passlib and jmespath.
    if (!process.env.ANSIBLE_PYTHON) this.skip();
    const theirs = await renderWithAnsible(COLLECTION_RESULTS, process.env.ANSIBLE_PYTHON);
    expect(COLLECTION_RESULTS.filter(({ result }, index) => !agree(result, theirs[index]))).to.deep.equal([]);
  });

  it(`agree on ${COUNT} generated cases of seed ${SEED}`, async () => {
    const cases = generateCases(SEED, COUNT);
    const results = await renderWithAnsible(cases);
    const all = cases.map((one, index) => ({ ...one, ours: renderWithProvision(one), theirs: results[index] }));
    const differing = all.filter(({ ours, theirs }) => !agree(ours, theirs));
    const refused = all.filter(({ ours, theirs }) => 'error' in ours && 'error' in theirs);
    console.log(`      ${COUNT - differing.length} of ${COUNT} agree; both refuse ${refused.length} of those.`);

    const wrong = differing.filter((one) => !KNOWN_DIFFERENCES.some((isKnown) => isKnown(one)));
    expect(wrong, JSON.stringify(wrong.slice(0, 20), undefined, 2)).to.have.length(0);
    expect(differing.length).to.be.below(COUNT / 100);
  });
});
