import { expect } from 'chai';
import { Scope } from '../../lib/playbook/template/scope.ts';
import { generateCases } from './generate.ts';
import { agree, renderWithProvision } from './render.ts';
import { COLLECTION_RESULTS, RIGHT_RESULTS } from './right-results.ts';

describe("templates in Ansible's dialect", () => {
  for (const { result, ...one } of [...RIGHT_RESULTS, ...COLLECTION_RESULTS]) {
    it(`give Ansible's result for ${JSON.stringify(one.source)}`, () => {
      const ours = renderWithProvision(one);
      expect(agree(ours, result), JSON.stringify(ours)).to.equal(true);
    });
  }

  it('let a default stand in for a variable that needs an undefined one, and keep a float a float', () => {
    const place = () => 'here';
    const variables = new Map(
      Object.entries({ a: '{{ nowhere }}', b: '{{ 4 / 2 }}' }).map(([name, value]) => [name, { value, place }]),
    );
    const scope = new Scope(variables, new Map(), new Map(), 'ansible');
    expect(scope.render('{{ a | default(1) }} {{ b }}', place)).to.equal('1 2.0');
    expect(() => scope.render('{{ a }}', place)).to.throw('"nowhere" is undefined');
  });
});

describe('generated templates', () => {
  it('give a result or an error for the user in both dialects, also when they are cut off', () => {
    for (const { use, source } of generateCases(2, 500)) {
      for (const dialect of ['provision', 'ansible'] as const) {
        renderWithProvision({ use, source }, dialect);
        renderWithProvision({ use, source: source.slice(0, source.length / 2) }, dialect);
      }
    }
  });
});

describe("templates in provision's dialect", () => {
  // What the first release gave, with MiniJinja.
  const released = {
    '{{ word is safe }} {{ word | e is escaped }} {{ "<" | safe | e }}': 'false true <',
    '{{ debug(ports[:1]) }}': '[\n    443,\n]',
    '{% block a %}x{% endblock %}{{ self.a() }}': 'xx',
    '{% set c = cycler([1, 2]) %}{{ c.next() }}{{ c.next() }}': '12',
    'node{{ names | pluralize }} {{ 1 | pluralize("y", "ies") }} {{ 1500 | filesizeformat }}': 'nodes y 1.5 kB',
    '{{ ",".join(ports) }} {{ ports | regex_replace("8") }} {{ [1, 2] | b64encode }}': '443,80,8080 443,0,00 MSwy',
    '{{ 7 % -2 }} {{ 7 // -2 }} {{ 1 < 3 < 2 }} {{ "".isdigit() }} {{ "a b" is lower }}': '1 -3 true true false',
    '{{ users | sort | map(attribute="name") | first }} {{ true | ternary(1) }} {{ [1] | tojson(false) }}': 'bob 1 [1]',
    '{% autoescape enabled %}{{ "<" }}{% endautoescape %}{% autoescape "json" %}{{ word }}{% endautoescape %}':
      '&lt;"hello"',
  };
  for (const [source, value] of Object.entries(released))
    it(`still render ${source}`, () =>
      expect(renderWithProvision({ use: 'file', source }, 'provision')).to.eql({ value }));
});
