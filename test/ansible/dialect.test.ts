import { expect } from 'chai';
import { Scope } from '../../lib/playbook/template/scope.ts';
import { generateCases } from './generate.ts';
import { agree, renderWithProvision } from './render.ts';
import { RIGHT_RESULTS } from './right-results.ts';

describe("templates in Ansible's dialect", () => {
  for (const { result, ...one } of RIGHT_RESULTS) {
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
