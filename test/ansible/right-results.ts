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
  ['[missing | int | default(1), undef() | default(2), undef(hint="set it") is defined]', [1, 2, false]],
  [
    '[1500 | filesizeformat, "2097152" | filesizeformat(true), "<b>a</b>  &amp;<!-- > -->&#66;" | striptags]',
    ['1.5 kB', '2.0 MiB', 'a &B'],
  ],
  ['["<" | e | e, "<" | safe is escaped, "<" is escaped]', ['&lt;', true, false]],
  ['missing | mandatory | default(1)', REFUSED],
  [
    '[60 | random(seed="w-1"), 100 | random(10, 5, seed=7), (10 ** 15) | random(seed=word), names | random(seed=0)]',
    [35, 60, 948566521612013, 'db'],
  ],
  ['range(8) | shuffle(seed="é")', [4, 3, 5, 7, 2, 1, 0, 6]],
  ['lookup("password", "/dev/null chars=digits,,ab length=8 seed=x")', '948860b5'],
  ['word | to_uuid', '9518e9b7-3af9-5e6c-b924-2eac65ffcd8e'],
  [
    '"%F %T %a %b %-d %j %U %W %V %y %I%p %z" | strftime(1609459199.5, utc=true)',
    '2020-12-31 23:59:59 Thu Dec 31 366 52 52 53 20 11PM +0000',
  ],
  [
    '("2024-03-01 00:00:00" | to_datetime - "Feb  2 01:02:03 2023 GMT" | to_datetime("%b %d %H:%M:%S %Y %Z")) | string',
    '392 days, 22:57:57',
  ],
  [
    '[("1 pm" | to_datetime("%I %p")).isoformat(), now() > "2020" | to_datetime("%Y"), (now() - now()).days < 1]',
    ['1900-01-01T13:00:00', true, true],
  ],
  ['"2023-02-30" | to_datetime("%Y-%m-%d")', REFUSED],
  [
    '("https://u:p@[::1]:443/a?b#c" | urlsplit).values() | list',
    ['c', '::1', 'u:p@[::1]:443', 'p', '/a', 443, 'b', 'https', 'u'],
  ],
  ['["//Host" | urlsplit("hostname"), "a+%C3%A9%" | urldecode]', ['host', 'a é%']],
  [
    '[[1, 2, 3] | combinations(2), [1, 2] | permutations]',
    [
      [
        [1, 2],
        [1, 3],
        [2, 3],
      ],
      [
        [1, 2],
        [2, 1],
      ],
    ],
  ],
  [
    '["/" is directory, "/" is file, "/no/such" is exists, "/no/../such" | realpath, "/a/b" | relpath("/a/c")]',
    [true, false, false, '/such', '../b'],
  ],
  [
    '["~/a" | expanduser is abs, "$NO_SUCH_NAME" | expandvars, "$PATH" | expandvars == lookup("env", "PATH")]',
    [true, '$NO_SUCH_NAME', true],
  ],
];

const FILES: [string, unknown][] = [
  [
    'x{% extends "base.j2" %}y{% set v = 1 %}{% block a %}({{ super() }}{{ self.b() }}){% endblock %}\n',
    'x<(A1B)|B>\n',
  ],
  ['{% set c = cycler(1, 2) %}{{ c.next() }}{{ c.current }}{{ c.next() }}{{ c.next() }}', '1221'],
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

/** These need the whole of Ansible, with netaddr, passlib and jmespath. */
const OF_COLLECTIONS: [string, unknown][] = [
  ['["1.10", "1.9.1", "1.9"] | community.general.version_sort', ['1.9', '1.9.1', '1.10']],
  ['word | password_hash("sha256", "salt", rounds=5000)', '$5$salt$ZYXsK0pxpaRWBUweKuToC90TC/15c9Iz8u3SGLTaS4D'],
  [
    '"pässword" | password_hash("sha512", 65534 | random(seed="w-1") | string)',
    '$6$rounds=656000$36437$sWzBTfnle1rnfMCGy/wIij84kA24BAenWt0vPjGBARr8gfPXFsi8gT1HY8XHuX8hxDVMUJeO3foRDr06FLw8q1',
  ],
  ['word | password_hash("sha512", "no salt")', REFUSED],
  [
    'users | community.general.json_query("[?team==`ops`].{n: name, k: keys[0]}")',
    [
      { n: 'root', k: 'k1' },
      { n: 'bob', k: null },
    ],
  ],
  ['users | community.general.json_query("[")', REFUSED],
  [
    '[names | zip(ports) | community.general.dict, 1 | community.general.dict_kv("a")]',
    [{ 'web-2': 443, db: 80, 'Web-1': 8080 }, { a: 1 }],
  ],
  ['["10.0.0.1", "a", "fd00::1/64", "8.8.8.8", ""] | ansible.utils.ipaddr("private")', ['10.0.0.1', 'fd00::1/64']],
  [
    '"10.96.0.0/12" | ansible.utils.ipaddr("net") | ansible.utils.ipaddr(10) | ansible.utils.ipaddr("address")',
    '10.96.0.10',
  ],
  [
    '["10.0.0.0/255.255.0.0" | ansible.utils.ipaddr("prefix"), "10.0.0.1" | ansible.utils.ipaddr("10.1.0.0/16")]',
    [16, null],
  ],
  [
    '[["::1", "host", "10.0.0.1"] | ansible.utils.ipwrap, "::1" | ansible.utils.ipv4, "::1" is ansible.utils.ipv6]',
    [['[::1]', 'host', '10.0.0.1'], false, true],
  ],
  [
    '["10.0.0.255" | ansible.utils.ipmath(1), "fd00::/64" | ansible.utils.nthhost(-1), "10.0.0.0/16" | ansible.utils.ipsubnet(24, 5)]',
    ['10.0.1.0', 'fd00::ffff:ffff:ffff:ffff', '10.0.5.0/24'],
  ],
];

export const COLLECTION_RESULTS: typeof RIGHT_RESULTS = OF_COLLECTIONS.map(([text, value]) => ({
  use: 'value',
  source: `{{ ${text} }}`,
  result: resultOf(value),
}));
