import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'yaml';
import { splitWords } from '../../lib/import/ansible/ini.ts';
import { expandHosts } from '../../lib/import/ansible/ranges.ts';
import { commented, printDraft } from '../../lib/import/print.ts';
import { templates } from '../../lib/import/templates.ts';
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
        expect(templates((name) => ({ a, b: { c: '1' } })[name])(text, { env: () => 'e' })).not.to.include('{{');
      } catch (error) {
        expect(error).to.be.instanceOf(Unresolved);
      }
    });
    fc.assert(property, { numRuns: 500 });
  });

  describe('of Jinja', () => {
    const variables = {
      user: 'ops',
      empty: '',
      index: '0',
      env: 'prod',
      vault: '$ANSIBLE_VAULT;1.1',
      values: { net: '192.0.2', vip: '{{ values.net }}.250', broken: '{{ a + b }}' },
      nodes: [{ name: 'w-1' }],
    };
    const env = (name) => {
      if (name === 'PORT') return '22';
      throw new Unresolved(`$${name} is not set`);
    };
    const render = (text) => templates((name) => variables[name])(text, { env });

    for (const [text, expected] of Object.entries({
      '{{ values.vip }}': '192.0.2.250',
      "{{ nodes[0]['name'] }} {{ nodes.0.name }}": 'w-1 w-1',
      '{{ user | default(nothing) }} {{ user | d(vault) }}': 'ops ops',
      '{{ nothing | default(user) }} {{ nothing.deeper | trim | default(5) }}': 'ops 5',
      "{{ empty | default('x') }}/{{ empty | default('x', true) }}": '/x',
      "{{ env }}:{{ lookup('env', 'PORT') | int }}": 'prod:22',
      "{{ lookup('ansible.builtin.env', 'NONE') | default('a|b', true) }}": 'a|b',
      "a {{- 'b c' | urlencode }}": 'ab%20c',
      "{{\u00A0nothing | d('\u00A0') }}": '\u00A0',
      'a{#b': 'a{#b',
    })) {
      it(`render ${text}`, () => expect(render(text)).to.equal(expected));
    }

    for (const [text, cause] of Object.entries({
      '{{ nothing | urlencode }}': 'the variable nothing has no single value',
      "{{ nodes | default('x') }}": 'the variable nodes has no single value',
      "{{ vault | default('x') }}": 'it is encrypted',
      "{{ lookup('env', 'NONE') }}": '$NONE is not set',
      "{{ 'a' if index else 'b' }}": 'it is a Jinja expression',
      '{{ nodes[index].name }}': 'it is a Jinja expression',
      '{{ values.broken }}': 'it is a Jinja expression',
      '{{ user | }}': 'it is a Jinja expression',
    })) {
      it(`leave out ${text}`, () => expect(() => render(text)).to.throw(Unresolved, cause));
    }
  });

  it('give up on a Jinja cycle long before the stack is used up', () => {
    let lookUps = 0;
    const cycle = () => {
      lookUps++;
      return '{{ a }}';
    };
    expect(() => templates(cycle)('{{ a }}', {})).to.throw(Unresolved, 'refer to each other');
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
