import { expect } from 'chai';
import { checkRun } from '../../lib/playbook/runner/render.ts';
import { MANY_STEPS } from '../../lib/playbook/runner/tried-steps.ts';
import { renderValue } from '../../lib/playbook/template/jinja.ts';
import { objections, onAll, rendered, requestFor, writing } from './support.ts';

const COSTLY = '{% for _ in range(3000) %}{% endfor %}';

describe('a costly template', () => {
  it('is run once for nodes that give it the same variables', () => {
    let reads = 0;
    const shared = Object.freeze({
      get name() {
        return `read ${++reads}`;
      },
    });
    const texts = [1, 2].map(() => renderValue(`${COSTLY}{{ shared.name }}`, () => shared));
    expect(texts[1])
      .to.equal(texts[0])
      .and.match(/^read \d/);
  });

  it('is run again when a variable, a lookup or the inside of a value may differ', () => {
    const value = { count: 0 };
    const lookUp = () => [++value.count];
    for (const text of ['{{ value.count }}', '{{ count }}', '{{ lookup("next") }}']) {
      const render = () =>
        renderValue(`${COSTLY}.${text}`, (name) => ({ value, count: value.count })[name], { lookUp });
      const first = render();
      value.count++;
      expect(render(), text).to.not.equal(first);
    }
  });

  it('gives each node its own text', async () => {
    const list = '{% for one in nodes if one.name != inventory_hostname %}{{ one.name }} {% endfor %}';
    const files = await rendered(onAll(writing(COSTLY + list)));
    expect(Object.values(files).map((own) => own['/out'])).to.eql(['w-1 w-2 ', 'cp-1 w-2 ', 'cp-1 w-1 ']);
  });
});

describe('a template past its limits', () => {
  it('ends the run at the first node, with the mistakes before it', async () => {
    const huge = writing('{{ "x" * 2 ** 30 }}', { ignore_errors: true });
    const found = await objections(onAll(writing('{{ before }}'), huge, writing('{{ after }}')));
    expect(found.split('\n')).to.have.length(2);
    expect(found).to.include('"before" is undefined').and.include('it makes a text of more than');
  });
});

describe('validate, with more steps than it tries on every node', () => {
  const nodes = Array.from({ length: 102 }, (_, index) => ({
    name: `w-${index}`,
    address: `192.0.2.${index + 1}`,
    roles: ['worker'],
    labels: { zone: index === 101 ? 'last' : `z${index % 3}` },
    vars: index === 101 ? { mode: 'open', blank: '' } : {},
  }));
  const filler = Array.from({ length: MANY_STEPS / 100 }, (_, index) => ({
    file: { path: `/srv/${index}`, content: '{{ node.name }}' },
  }));
  const step = (file, more = {}) => ({ file: { path: '/out', content: '', ...file }, ...more });

  it('finds every mistake that only one of the last nodes has', async () => {
    const mistakes = [
      step({ mode: '{{ mode }}' }),
      step({ mode: '{{ indirect }}' }),
      step({ mode: '{{ modes[node.name] | default("0644") }}' }),
      step({ path: '{{ blank }}' }),
      step({ content: '{{ 1 // (101 - (node.name[2:] | int)) }}' }),
      step({ content: '{{ missing }}' }, { when: 'node.name == "w-101"' }),
      step({ content: '{{ missing }}' }, { when: 'node.labels.zone == "last"' }),
      step({ content: '{{ missing }}' }, { when: ['true', 'node.labels.get("zone") == "last"'] }),
      step({ content: '{{ missing }}' }, { when: 'mode == "open"' }),
      step({ mode: '{{ "open" if node.labels.zone == "last" else "0644" }}' }),
      { template: { src: 'last.j2', dest: '/out' } },
      { assert: { that: 'node.name != "w-101"' } },
    ];
    const vars = { mode: '0644', blank: '/out', indirect: '{{ mode }}', modes: { 'w-101': 'open' } };
    // On w-100, a task writes the same file.
    const clash = step({ path: '/etc/provision/proxy.env' });
    const plays = [...onAll(...filler, clash, ...mistakes), { hosts: 'w-100', tasks: ['proxy'] }];
    const request = await requestFor(plays, {
      inventory: { nodes, vars, proxy: { http: 'http://192.0.2.200:3128' } },
      files: { 'last.j2': '{% if node.name == "w-101" %}{{ missing }}{% endif %}' },
    });
    expect(() => checkRun(request))
      .to.throw('w-100')
      .with.property('problems')
      .that.has.length(mistakes.length + 1);
  });
});
