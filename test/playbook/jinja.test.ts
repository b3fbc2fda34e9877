import { expect } from 'chai';
import { renderText } from '../../lib/playbook/template/jinja.ts';

const VALUES = {
  a: 'x',
  n: 2,
  list: [1, 2, 3],
  map: { k: 'v', 'a-b': { c: 1 } },
  key: 'k',
  nothing: null,
  text: "it's $(x)",
};
const render = (source) => renderText(source, (name) => (Object.hasOwn(VALUES, name) ? VALUES[name] : undefined));

describe('templates', () => {
  const outputs = {
    '{{ a | upper }} {{ n * 2 }} {{ list[1:] | join("-") }} {{ list[-1] }} {{ list.0 }}': 'X 4 2-3 3 1',
    '{{ map.k }} {{ map["a-b"].c }} {{ map[key] }} {{ map.k.upper() }} {{ a.startswith("x") }}': 'v 1 v V true',
    '{% for k, v in map.items() if v is string %}{{ loop.index }}{{ k }}{{ v }}{% endfor %}': '1kv',
    '{% set b = n + 1 %}{% if b is odd and b is not none %}{{ b }}{% elif no %}{% else %}{{ no }}{% endif %}': '3',
    '{% macro m(p, q=n) %}{{ p }}{{ q }}{% endmacro %}{{ m(a) }}{{ m(1, q=a) }}': 'x21x',
    '{% set ns = namespace(s=0) %}{% for i in list %}{% set ns.s = ns.s + i %}{% endfor %}{{ ns.s }}': '6',
    '{% with z = n %}{{ z }}{% endwith %}{% filter upper %}{{ a }}{% endfilter %}': '2X',
    '{{ no | default(a) }} {{ no.deep.er | default(1) }} {{ no is defined }} {{ map.no is undefined }}':
      'x 1 false true',
    '{{ no if false else a }} {{ false and no }} {{ nothing is none }} {{ "no }} {{ no" }}': 'x false true no }} {{ no',
    '{% raw %}{{ no }}{% endraw %}{# {{ no }} #}no': '{{ no }}no',
    '{{ {"k": a, "l": [n]} | to_json }} {{ list | map("string") | select("ne", "2") | join }}': '{"k":"x","l":[2]} 13',
    '{{ text | quote }} {{ "no" | bool }} {{ a | regex_replace("(x)", "<\\\\1>") }}': `'it'\\''s $(x)' false <x>`,
    '{% if true %}\nline\n{% endif %}\nend\n': 'line\nend\n',
  };
  for (const [source, output] of Object.entries(outputs))
    it(`render ${JSON.stringify(source)}`, () => expect(render(source)).to.equal(output));

  const uses = [
    'no',
    'no | upper',
    'no == 1',
    '"a" ~ no',
    '[no]',
    'no | join(",")',
    'map.no | length',
    'map["no"] | upper',
    'a | replace("x", no)',
    'no.strip()',
    'not no',
    '{"k": no}',
  ];
  for (const use of uses) {
    it(`refuse the undefined variable in ${use}, with its line`, () => {
      expect(() => render(`\n\n{{ ${use} }}`))
        .to.throw(/no.*" is undefined/)
        .with.property('line', 3);
    });
  }

  it('reach no file, no JavaScript, and no endless loop', () => {
    expect(() => render('{% include "package.json" %}')).to.throw('template not found');
    expect(() => render('{{ map.constructor }}')).to.throw('is undefined');
    expect(() => render('{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}')).to.throw('recursion');
    expect(() => render('{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}')).to.throw(
      'too many steps',
    );
    expect(render('{{ a }}')).to.equal('x');
  });
});
