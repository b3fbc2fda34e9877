import { join } from 'node:path';
import { expect } from 'chai';
import { UnsafeText, VaultText, WholeFloat } from '../../lib/document/ansible-values.ts';
import { parseAnsibleYaml, readAnsibleYaml } from '../../lib/document/ansible-yaml.ts';
import { entriesInOrder } from '../../lib/document/key-order.ts';
import { InputError } from '../../lib/errors.ts';
import { scratchFolder } from '../support/scratch.ts';

const valueOf = (text) => parseAnsibleYaml(text, 'main.yml').value;

describe("YAML with Ansible's meanings", () => {
  const CASES: [string, string, unknown][] = [
    ['switches', '[yes, No, ON, off, y, n, yEs, "yes"]', [true, false, true, false, 'y', 'n', 'yEs', 'yes']],
    ['whole numbers', '[0644, 0x1F, 0b11, 1_000, -1:30, +1, 08, 0o7]', [420, 31, 3, 1000, -90, 1, '08', '0o7']],
    ['floats', '[1.10, 2.0, 1e3, 1.5e-1, .5, -.5, 1:30.5]', [1.1, new WholeFloat(2), '1e3', 0.15, 0.5, '-.5', 90.5]],
    ['a number that would lose digits', '18446744073692774399', '18446744073692774399'],
    ['dates and nothing', '[2024-01-02, ~, Null, none]', ['2024-01-02', null, null, 'none']],
    ['an empty file', '# nothing\n', null],
    ['standard tags', '[!!str 1, !!int "1", !!float 1, !!bool yes]', ['1', 1, new WholeFloat(1), true]],
    ['keys that are no text', '{ yes: a, 010: b }', { True: 'a', 8: 'b' }],
    ['JSON', '{"a": 1e3,\n\t"b": {"__ansible_unsafe": "x"}}', { a: new WholeFloat(1000), b: new UnsafeText('x') }],
    ['quotes without indentation', 'k:\n  a: "x\ny"\n  b: 1', { k: { a: 'x y', b: 1 } }],
    ['brackets without indentation', 'k:\n  a: [1,\n2\n]\n  b: |\n   x\n  c: 1', { k: { a: [1, 2], b: 'x\n', c: 1 } }],
    ['a comment without a space', 'a: "x"# why', { a: 'x' }],
    ['a block that ends the file', 'a: |\n  x\n  y', { a: 'x\ny' }],
    [
      '!unsafe',
      'a: !unsafe [&t "{{ x }}", 1]\nb: *t',
      { a: [new UnsafeText('{{ x }}'), 1], b: new UnsafeText('{{ x }}') },
    ],
  ];
  for (const [title, text, value] of CASES) it(`reads ${title}`, () => expect(valueOf(text)).to.eql(value));

  it('merges mappings, and keeps the order of keys', () => {
    const { c } = valueOf('a: &a { x: 1, y: 2 }\nb: &b { y: 3, 80: 4 }\nc: { w: 0, <<: [*a, *b], x: 9 }') as any;
    expect(entriesInOrder(c).join(' ')).to.equal('y,2 80,4 x,9 w,0');
  });

  it('warns about a repeated key, and takes the last', () => {
    const { value, warnings } = parseAnsibleYaml('a: 1\na: 2\n', 'main.yml');
    expect([value, warnings.map(({ place }) => place)]).to.eql([{ a: 2 }, ['main.yml:2:1']]);
  });

  it('places a path, or its nearest parent', () => {
    const file = join(scratchFolder({ 'main.yml': '\uFEFF- name: a\r\n  copy:\r\n    dest: /x\r\n' }), 'main.yml');
    const read = readAnsibleYaml(file);
    expect(read.placeOf([0, 'copy', 'dest'])).to.equal(`${file}:3:11: [0].copy.dest`);
    expect(read.placeOf([0, 'copy', 'mode'])).to.equal(`${file}:2:3: [0].copy.mode`);
  });

  it('leaves an encrypted value alone until it is asked for', () => {
    expect(valueOf('!vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n')).to.be.instanceOf(VaultText);
  });

  const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
  const REFUSED: [string, RegExp][] = [
    ['a: 1\nb: {{ x }}', /^main.yml:2:5: a key must be plain text\n.*quotes/],
    ['a:\n\tb: 1', /^main.yml:2:1: YAML does not allow tabs/],
    ['a: [1\nb: 2', /^main.yml:\d.*not valid YAML/],
    ['a: 1\n---\nb: 2', /^main.yml:2:1: a second YAML document/],
    ['a: !hunter2 x', /^main.yml:1:13: this YAML tag is not supported/],
    ['a: !!int x', /does not fit its tag/],
    ['a: "x"\nb: "y\nc: 1\n', /^main.yml:2:4: this quote is not closed/],
    ['a: *x', /has no anchor/],
    ['a: &a [*a]', /expands to more than/],
    ['a: &a { <<: *a }', /expands to more than/],
    [['a0: &a0 x', ...laughs].join('\n'), /expands to more than/],
    ['['.repeat(500), /nested more than 64/],
  ];
  for (const [text, message] of REFUSED)
    it(`refuses ${JSON.stringify(text.slice(0, 20))}`, () => expect(() => valueOf(text)).to.throw(InputError, message));
});
