import { expect } from 'chai';
import { renderValue } from '../../lib/playbook/template/jinja.ts';
import { objections, onAll, rendered, writing } from './support.ts';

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
