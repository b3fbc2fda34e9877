import fc from 'fast-check';
import { FORMS, LEAVES } from './grammar.ts';

/** A template, and where it stands: in a file, as a value of a playbook, or after `when`. */
export interface Case {
  use: 'file' | 'value' | 'condition';
  source: string;
}

export const VARIABLES = {
  word: 'hello',
  phrase: 'Hello big World',
  path: '/etc/ssh/sshd_config.d/a.conf',
  lines: 'one\n\ntwo: three\n',
  long: 'some words that go on '.repeat(5).trim(),
  digits: '12',
  empty: '',
  port: 8080,
  ratio: 0.5,
  enabled: true,
  blank: null,
  names: ['web-2', 'db', 'Web-1'],
  ports: [443, 80, 8080],
  rules: { ssh: 'ACCEPT', rest: 'DROP' },
  nested: { db: { port: 5432, hosts: ['a', 'b'] }, a: [1], off: false },
  users: [
    { name: 'root', uid: 0, team: 'ops', shell: 'bash', keys: ['k1', 'k2'] },
    { name: 'eve', uid: 1001, team: 'dev' },
    { name: 'bob', uid: 1000, team: 'ops', keys: [] },
  ],
};

/** The templates that others include. */
export const FILES = {
  'files/a.txt': ' A\n',
  'files/b.txt': 'B',
  'files/.c.txt': 'C',
  'files/a.ini': '[DEFAULT]\nroot = /srv\n[db]\n# note\nuser: eve\nhome = %(root)s/%(user)s\ntext = one\n  two\n',
  'files/a.csv': 'a,"x,""y""",2\r\nb,3,4\n',
  'templates/t.j2': '{{ word }} {{ v }}\n',
  'base.j2': '<{% block a %}A{{ v | default(0) }}{% endblock %}|{% block b %}B{% endblock %}>\n',
  'plain.j2': 'one\ntwo\n',
  'part.j2': '{{ word }}={{ v }}\n{% include "plain.j2" %}\n\n',
  'macros.j2':
    '{% set size = 3 %}\n{% macro line(x) %}[{{ x }} {{ size }}]{% endmacro %}\n{% macro greet() %}hi {{ word }}{% endmacro %}\n',
};

const EXPRESSIONS = ['text', 'text', 'text', 'int', 'float', 'flag', 'flag', 'texts', 'ints', 'list', 'map', 'any'];

/** The same seed gives the same cases. No two are alike. */
export function generateCases(seed: number, count: number): Case[] {
  const [numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const pick = <T>(choices: T[]): T => choices[numbers.next().value % choices.length];
  const expand = (form: string, depth: number): string =>
    form.replaceAll(/<(\w+)>/g, (whole, name) => {
      if (!LEAVES[name]) return whole;
      if (!FORMS[name] || depth === 0 || pick([true, false, false])) return expand(pick(LEAVES[name]), 0);
      const inner = expand(pick(FORMS[name]), depth - 1);
      return name === 'body' ? inner : `(${inner})`;
    });
  const expression = (name = pick(EXPRESSIONS)) => expand(pick(FORMS[name]), pick([0, 1, 2]));
  const makers: (() => Case)[] = [
    () => ({ use: 'value', source: `{{ ${expression()} }}` }),
    () => ({ use: 'value', source: `{{ ${expression()} }}` }),
    () => ({ use: 'file', source: `a={{ ${expression()} }}\n` }),
    () => ({ use: 'file', source: expand(`<header>${pick(FORMS.body)}`, pick([0, 1, 2])) }),
    () => ({ use: 'condition', source: expression('flag') }),
  ];
  const cases = new Map<string, Case>();
  while (cases.size < count) {
    const one = pick(makers)();
    cases.set(one.use + one.source, one);
  }
  return [...cases.values()];
}
