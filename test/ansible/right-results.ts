// What ansible-core gives, with the variables of generate.ts. differential.test.ts asks it whether that is still so.
import type { Result } from './ansible-core.ts';
import type { Case } from './generate.ts';
import { LOOKUP_CASES, REFUSED } from './lookup-cases.ts';

const EXPRESSIONS: [string, unknown][] = [
  ['rules | dict2items | map(attribute="key") | list', ['ssh', 'rest']],
  ['[ratio > 0.9, ratio * 4, 7 // 2, -7 % 3, 2.5 | round, 1 < 3 < 2]', [false, 2, 3, 2, 2, false]],
  ['digits > 20', REFUSED],
  ['["n", "disabled", "maybe", "Yes", 1, 2] | map("bool") | list', [false, false, false, true, true, false]],
  [String.raw`"a-A" | regex_replace("(?i)(?P<x>A)", "<\g<x>\1>")`, '<aa>-<AA>'],
  ['"a" | regex_replace("(", "")', REFUSED],
  [
    String.raw`["x=1" | regex_search("(\w)=(\d)", "\2"), "a" | regex_search("b"), "1 22" | regex_findall("\d+")]`,
    [['1'], null, ['1', '22']],
  ],
  ['["no" | ternary(1, 2), "" | int, "%s:%03d" | format(word, 7), rules.get("x", 0)]', [1, 0, 'hello:007', 0]],
  ['"{:>6.2f}|{}".format(ratio, none)', '  0.50|None'],
  ['["1.10" is version("1.9", ">"), "1.0.0-rc.1" is version("1.0.0", "lt", version_type="semver")]', [true, true]],
  [
    '[word is match("l"), word is search("l"), "no" is truthy, "no" is truthy(convert_bool=true)]',
    [false, true, true, false],
  ],
  ['[{"changed": true} is changed, {} is failed, {} is succeeded]', [true, false, true]],
  ['nested.db | combine({"hosts": ["c"]}, list_merge="append")', { port: 5432, hosts: ['a', 'b', 'c'] }],
  ['[1, [2, [none, 3]]] | flatten', [1, 2, 3]],
  ['ports | difference([80]) | sort', [443, 8080]],
  ['["db"] | map("extract", nested, "port") | list', [5432]],
  ['users | selectattr("shell", "defined") | map(attribute="name") | join', 'root'],
  ['word | comment("cblock")', '/*\n *\n * hello\n *\n */'],
  ['{"é": [1.0, none]} | to_json', String.raw`{"\u00e9": [1.0, null]}`],
  ['nested | to_yaml', "a: [1]\ndb:\n  hosts: [a, b]\n  port: 5432\n'off': false\n"],
  ['"[n, no, 0644, 1e3]" | from_yaml', ['n', false, 420, '1e3']],
  [`"it's" | quote`, `'it'"'"'s'`],
  ['["1.5 GB" | human_to_bytes, 2048 | human_readable]', [1610612736, '2.00 KB']],
  ['missing | upper', REFUSED],
];

const FILES: [string, unknown][] = [
  ['{% for key, value in rules.items() %}\n{{ key }} {{ value }}\n{% endfor %}\n', 'ssh ACCEPT\nrest DROP\n'],
  ['ARGS={{ blank }} {{ enabled }} {{ [word, none, 2.0] }}', "ARGS= True ['hello', None, 2.0]"],
  ['#jinja2: trim_blocks: False\n{% if true %}\na{% endif %}', '\na'],
  ['#jinja2: variable_start_string: "[%", variable_end_string: "%]"\n{{ a }} [% word %]', '{{ a }} hello'],
  [String.raw`{{ '\d\t' }}.`, '\\d\t.'],
  ['{% from "macros.j2" import line %}{{ line(1) }} {% set v = 2 %}{% include "part.j2" %}', '[1 3] hello=2\none\ntwo'],
  ['{{ rules | to_nice_yaml }}\n', 'rest: DROP\nssh: ACCEPT\n'],
  ['{% set all = [] %}{% for p in ports %}{{ all.append(p + 1) }}{% endfor %}x{{ all }}', 'x[444, 81, 8081]'],
];

const resultOf = (value: unknown): Result => (value === REFUSED ? { error: '' } : { value });

export const RIGHT_RESULTS: (Case & { result: Result })[] = [
  ...[...EXPRESSIONS, ...LOOKUP_CASES].map(([text, value]) => ({
    use: 'value' as const,
    source: `{{ ${text} }}`,
    result: resultOf(value),
  })),
  ...FILES.map(([source, value]) => ({ use: 'file' as const, source, result: resultOf(value) })),
  { use: 'condition', source: 'word', result: resultOf(REFUSED) },
];
