import { expect } from 'chai';
import fc from 'fast-check';
import { blockIn, withBlock, withoutBlock } from '../../lib/resources/block.ts';

const marked = { path: '/etc/environment', marker: 'proxy' };
const lines = fc.array(fc.string({ unit: 'binary-ascii' })).map((all) => all.map((line) => `${line}\n`).join(''));

describe('a block', () => {
  it("is written once, replaced in place, and removed without a trace in others' lines", () => {
    fc.assert(
      fc.property(lines, lines, lines, lines, (above, below, first, second) => {
        const written = withBlock(above, { ...marked, content: first }) + below;
        expect(withBlock(written, { ...marked, content: first })).to.equal(written);
        const replaced = withBlock(written, { ...marked, content: second });
        expect(blockIn(replaced, marked)).to.equal(second);
        expect(withoutBlock(replaced, marked)).to.equal(above + below);
      }),
    );
  });

  it('starts on a line of its own', () => {
    expect(withBlock('A=1', { ...marked, content: 'B=2' })).to.match(/^A=1\n# BEGIN.*\nB=2\n# END.*\n$/);
  });

  it('goes to the end of its INI section', () => {
    const text = withBlock('[main]\na=1\n[repo]\nb=2\n', { ...marked, content: 'proxy=x', section: 'main' });
    expect(text).to.match(/^\[main\]\na=1\n# BEGIN.*\nproxy=x\n# END.*\n\[repo\]\nb=2\n$/);
  });

  it('is not guessed at when one of its two comments is gone', () => {
    expect(() => withoutBlock('# BEGIN provision proxy\nA=1\n', marked)).to.throw('do not form one pair');
  });
});
