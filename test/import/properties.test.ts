import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'yaml';
import { splitWords } from '../../lib/import/ansible/ini.ts';
import { expandHosts } from '../../lib/import/ansible/ranges.ts';
import { jinja } from '../../lib/import/jinja.ts';
import { commented, printDraft } from '../../lib/import/print.ts';
import { Unresolved } from '../../lib/import/value.ts';
import { quote } from '../../lib/remote/quote.ts';
import { fixture, imported } from './support.ts';

const made = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));

describe("the importers' parsers", () => {
  it('expand a range to each of its steps, padded as typed', () => {
    const ranges = fc.record({ from: fc.nat(99), span: fc.nat(50), stride: fc.integer({ min: 1, max: 9 }) });
    fc.assert(
      fc.property(ranges, ({ from, span, stride }) => {
        const pad = (n) => String(n).padStart(3, '0');
        const names = [];
        for (let n = from; n <= from + span; n += stride) names.push(`w${pad(n)}a`, `w${pad(n)}b`);
        expect(expandHosts(`w[${pad(from)}:${pad(from + span)}:${stride}][a:b]:22`)).to.eql({ names, port: '22' });
      }),
    );
  });

  it('leave an IPv6 address whole', () => {
    fc.assert(
      fc.property(fc.ipV6(), (address) => {
        expect(expandHosts(address).names).to.eql([address]);
        expect(expandHosts(`[${address}]:22`)).to.eql({ names: [address], port: '22' });
      }),
    );
  });

  it('split quoted words back into what was quoted', () => {
    const words = fc.array(made('a', ' ', '"', "'", '\\', '#', '=', '{{', '}}', 'é'));
    fc.assert(
      fc.property(words, (given) => void expect(splitWords(given.map(quote).join(' '))).to.eql(given)),
      { numRuns: 500 },
    );
  });

  it('resolve Jinja completely, or say that they cannot', () => {
    const texts = made(
      '{{',
      '}}',
      '{{ a }}',
      '{{ b.c }}',
      'a',
      'b',
      '.c',
      ' ',
      '|',
      "default('x')",
      '[0]',
      '{%',
      'env.X',
    );
    const property = fc.property(texts, texts, (text, a) => {
      try {
        expect(jinja((name) => ({ a, b: { c: '1' } })[name])(text, { env: () => 'e' })).not.to.include('{{');
      } catch (error) {
        expect(error).to.be.instanceOf(Unresolved);
      }
    });
    fc.assert(property, { numRuns: 500 });
  });

  it('give up on a Jinja cycle long before the stack is used up', () => {
    let lookUps = 0;
    const cycle = () => {
      lookUps++;
      return '{{ a }}';
    };
    expect(() => jinja(cycle)('{{ a }}', {})).to.throw(Unresolved, 'refer to each other');
    expect(lookUps).to.equal(64);
  });

  it('print any text so that it reads back the same', () => {
    const texts = made('a', ' ', '\n', '#', ': ', ',', '{', '"', 'no', '1', '-', '*', '\t');
    fc.assert(
      fc.property(texts, texts, (first, second) => {
        const draft = {
          nodes: [commented({ name: first, labels: { [second]: first } }, 'why')],
          a: { b: { c: second } },
        };
        expect(parse(printDraft(draft, first))).to.eql({
          ...draft,
          nodes: [{ name: first, labels: { [second]: first } }],
        });
      }),
      {
        examples: [
          ['-\na', ''],
          ['', ' \n'],
        ],
      },
    );
  });

  it('answer a damaged file with an inventory or a message, never a crash', async () => {
    const sources = fc.constantFrom(...readdirSync(new URL('fixtures', import.meta.url)).map(fixture));
    const values = fc.constantFrom(
      '',
      '[]',
      '{}',
      '[[a]]',
      '{ a: [b] }',
      'x',
      '0',
      '"{{"',
      '"$"',
      '"a:b@"',
      '__proto__',
    );
    const property = fc.asyncProperty(sources, fc.nat(), values, async (source, pick, value) => {
      const spots = [...source.matchAll(/(?<=: |=)("[^"]*"|[^\s,{}[\]]+)|(?<=:)(?=\n)/g)];
      const { index, 0: old } = spots[pick % spots.length];
      const { exitCode, stderr } = await imported(
        `${source.slice(0, index)}${old ? '' : ' '}${value}${source.slice(index + old.length)}`,
      );
      expect(exitCode, stderr).to.be.oneOf([0, 2]);
    });
    await fc.assert(property, { numRuns: 80 });
  });
});
