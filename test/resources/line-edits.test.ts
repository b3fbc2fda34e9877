import { expect } from 'chai';
import fc from 'fast-check';
import { line } from '../../lib/resources/line.ts';
import { concerns, placesOf, withPlaces, withRule } from '../../lib/resources/line-edits.ts';

const text = fc.constantFrom('a=1', 'a=2', '#a=1', 'b', 'c', '');
const pattern = fc.option(fc.constantFrom('^a=', '^#a', 'b', 'z'), { nil: undefined });
const lines = fc.array(text, { maxLength: 8 });
const wish = fc.record({ line: text, regexp: pattern, insertAfter: pattern, absent: fc.boolean() });

describe('a line in a file', () => {
  it('is settled after one change', () => {
    fc.assert(
      fc.property(lines, wish, (before, wanted) => {
        const once = withRule(before, wanted);
        expect(withRule(once, wanted)).to.eql(once);
        expect(once.includes(wanted.line)).to.equal(!wanted.absent);
      }),
    );
  });

  it('can be taken back exactly', () => {
    fc.assert(
      fc.property(lines, wish, (before, wanted) => {
        const isConcerned = concerns(wanted);
        expect(withPlaces(withRule(before, wanted), isConcerned, placesOf(before, isConcerned))).to.eql(before);
      }),
      { numRuns: 2000 },
    );
  });

  it('goes where it is told', () => {
    expect(withRule(['a', 'b', 'a'], { line: 'x', insertAfter: '^a' })).to.eql(['a', 'b', 'a', 'x']);
    expect(withRule(['a', 'b'], { line: 'x', insertBefore: '^b' })).to.eql(['a', 'x', 'b']);
    expect(withRule(['a'], { line: 'x', insertBefore: 'BOF' })).to.eql(['x', 'a']);
  });

  it("keeps a file's line endings, and bytes that are not UTF-8", () => {
    const edited = (content, added) => {
      const found = Buffer.concat([Buffer.from('644 0 0 root root\n'), content]);
      const [operation] = line({ path: '/a', line: added }).look(undefined).parse([found]).operations;
      return operation.edit(operation.observed).content;
    };
    expect(String(edited(Buffer.from('a\r\nb'), 'é'))).to.equal('a\r\nb\r\né\r\n');
    expect(edited(Buffer.from('\xff\n', 'latin1'), '€')).to.eql(
      Buffer.concat([Buffer.from('\xff\n', 'latin1'), Buffer.from('€\n')]),
    );
  });
});
