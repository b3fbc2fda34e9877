import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../lib/package-files.ts';
import { FILTERS, TESTS } from '../../lib/playbook/template/filters/index.ts';
import { objections, onAll, rendered } from './support.ts';

const INVENTORY = `
nodes: [{ name: w-1, address: 192.0.2.16, roles: [worker] }]
vars:
  rules: { ssh: ACCEPT, rest: DROP }
  ports: { 443: a, 80: b }
  same: "{{ ports }}"
  ratio: 0.5
  release: 1.10
  extra:
`;
const playbook = onAll({ template: { src: 'a.j2', dest: '/out' } });
const optionsFor = (source, more = '') => ({ inventory: INVENTORY + more, files: { 'a.j2': source } });
const output = async (source, more?) => (await rendered(playbook, optionsFor(source, more)))['w-1']['/out'];
const objection = (source, more?) => objections(playbook, optionsFor(source, more));

describe('a template in a playbook', () => {
  const corrected = {
    '{{ rules | dict2items | map(attribute="key") | join }} {{ rules.items() | first | first }}': 'sshrest ssh',
    '{{ ports | join(" ") }} {{ same | join(" ") }}': '443 80 443 80',
    '{{ ratio > 0.9 }} {{ ratio == 0.5 }} {{ ratio * 4 }} {{ ansible_distribution_major_version > 20 }}':
      'false true 2.0 false',
    '{{ ["n", "disabled", "maybe", "yes"] | map("bool") | join(" ") }}': 'false false false true',
    'ARGS={{ extra }}': 'ARGS=',
    '{{ ansible_facts.distribution | default("") }} {{ ansible_distribution }}': 'Debian Debian',
    '#jinja2: trim_blocks: False\n{% if true %}\na{% endif %}': '\na',
    [String.raw`{{ "a" | regex_replace("(?i)(?P<x>A)", "<\g<x>>") }} {{ "a1" | regex_replace("\d", "") }}`]: '<a> a',
    '{{ "" | int }} {{ "%s" | format(1) }} {{ rules.get("x", 0) }}': '0 1 0',
  };
  const released = {
    '{{ release }} {{ "no" | ternary(1, 2) }} {{ rules | to_json }}': '1.10 2 {"ssh":"ACCEPT","rest":"DROP"}',
    '{{ [true, "a"] }} {{ 2.5 | round }} {{ "/a" | dirname }}/b {{ ["a", "b"] | quote }}': '[true, "a"] 3.0 /b a,b',
    '{{ nodes | selectattr("labels.zone", "eq", "a") | list }} {{ "a" | regex_replace("(a)", "$1$1") }}': '[] aa',
    '{% set n = 0 %}{% for i in [1, 2] %}{% set n = n + i %}{{ n }}{% endfor %}': '13',
    '{% autoescape true %}{{ "<" }}{{ "<" | safe }}{% endautoescape %} {{ "a\\nb\\n" | indent(1) }}.': '&lt;< a\n b.',
  };
  for (const [source, text] of Object.entries({ ...corrected, ...released }))
    it(`renders ${JSON.stringify(source)}`, async () => expect(await output(source)).to.equal(text));

  it('prefers a variable to a fact that came later', async () => {
    const more = '  ansible_distribution: Mine\n  ansible_selinux: own\n';
    expect(await output('{{ ansible_distribution }} {{ ansible_selinux }}', more)).to.equal('Mine own');
  });

  const mistakes = {
    '\n{{ "abc" > 1 }}': /a\.j2:2: cannot compare text with an integer Convert one/,
    '#jinja2: trim_blocks: True\n{{ "a" | regex_replace("(", "") }}':
      /a\.j2:2: regex_replace: the regular expression is not valid/,
    '#jinja2: trim: True\n': /a\.j2:1: .*cannot set "trim"/,
    '{{ 1 | to_jsno }}': /unknown filter to_jsno Did you mean "to_json"/,
    '{% set n = namespace(s="ab") %}{% for i in range(30) %}{% set n.s = n.s ~ n.s %}{% endfor %}':
      /a text of more than/,
    '{{ [1] * 99999999999 }}': /too many steps/,
    '{{ 9 ** 99999999999 }}': /too large/,
    '{% set l = [] %}{{ l.append(l) }}{{ l }}': /nested too deeply/,
    '{{ "".constructor("x") }}': /text has no method "constructor"/,
  };
  for (const [source, message] of Object.entries(mistakes))
    it(`refuses ${JSON.stringify(source)}`, async () => expect(await objection(source)).to.match(message));

  it('stops a pattern that would search for ever [long]', async () => {
    expect(await objection(`{{ "${'a'.repeat(60)}b" is match("(a+)+$") }}`)).to.include('takes more than 2 seconds');
  });

  it('has each filter and test in the manual', () => {
    const manual = readFileSync(packagePath('docs/templates.md'), 'utf8');
    const names = [...Object.keys(FILTERS), ...Object.keys(TESTS)].filter((name) => /^\w/.test(name));
    expect(names.filter((name) => !manual.includes(`\`${name}\``))).to.deep.equal([]);
  });
});
