// What the generated templates are made of. A word such as <text> stands for any of the forms of that name.
const forms = (text: string) => text.trim().split(/\s*(?:\n|¦)\s*/);

/** Forms that hold no other expression. */
export const LEAVES = {
  text: forms(
    String.raw`word ¦ phrase ¦ path ¦ lines ¦ digits ¦ empty ¦ long ¦ 'a' ¦ 'Ab-c d_e' ¦ "it's" ¦ 'x=1,y=22' ¦ ' no ' ¦ 'yes' ¦ 'n' ¦ '1.10' ¦ 'é ü' ¦ 'a\tb' ¦ '\d+' ¦ '10.0.0.1:80' ¦ '/a' ¦ '0644' ¦ '<a&b>' ¦ 'disabled'`,
  ),
  int: forms('0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ (-3) ¦ 1024 ¦ port ¦ 0x1F'),
  small: forms('1 ¦ 2 ¦ 3'),
  float: forms('ratio ¦ 2.5 ¦ 0.125 ¦ 3.0 ¦ (-1.5) ¦ 1e3 ¦ 2.675'),
  flag: forms('true ¦ false ¦ True ¦ enabled'),
  texts: forms("names ¦ ['b', 'A', 'a', 'b'] ¦ [] ¦ ['x y', '1']"),
  ints: forms('ports ¦ [3, 1, 2, 3] ¦ [1]'),
  map: forms("rules ¦ nested ¦ {} ¦ {'b': 1, 'a': [1, 2]} ¦ {'a': [2, 3], 'db': {'port': 1, 'z': none} } ¦ users[0]"),
  list: forms('users ¦ names ¦ ports ¦ [1, [2, [3, none]], "a"]'),
  any: forms('blank ¦ none ¦ missing ¦ nested.no.such ¦ word ¦ port ¦ ratio ¦ names ¦ rules ¦ enabled'),
  order: forms('< ¦ <= ¦ > ¦ >= ¦ == ¦ !='),
  key: forms("'a' ¦ 'ssh' ¦ 'db' ¦ 'name' ¦ 'zz'"),
  pattern: forms(
    String.raw`'a' ¦ '(?i)A' ¦ '^\w+' ¦ '\d+' ¦ '(\w)=(\d+)' ¦ '(?P<n>[a-z])(\d)?' ¦ '\s*$' ¦ '[^a-c\-]' ¦ '.*' ¦ '^' ¦ '(?m)^t' ¦ '\.\d{1,}' ¦ 'e$' ¦ '(?s)e.t' ¦ '(.)(?#x)\Z' ¦ '(?P<q>l)(?P=q)' ¦ '(?x) a | b' ¦ '[\w.]+' ¦ '(' ¦ '\:|\/'`,
  ),
  release: forms("'1.10' ¦ '1.9' ¦ '1.9.0' ¦ '1.2.3-rc.1' ¦ '1.2.3' ¦ '2.0b1' ¦ 'v1.30.2' ¦ '22.04' ¦ 12 ¦ digits"),
  result: forms(
    "{'changed': true} ¦ {'failed': true, 'changed': false} ¦ {'skipped': true} ¦ {'results': [{'changed': true}]} ¦ word",
  ),
  size: forms("'10M' ¦ '1.5 GB' ¦ '2kb' ¦ '3 Kb' ¦ '7' ¦ '1 megabyte' ¦ '1 KiB' ¦ '2g' ¦ 512 ¦ word"),
  dash: ['', '', '', '-', '+'],
  gap: ['', ' ', '\n', '\n  ', 'x\n', '\n\n'],
  header: [
    '',
    '',
    '',
    '#jinja2: trim_blocks: False\n',
    '#jinja2:lstrip_blocks: True\n',
    '#jinja2: lstrip_blocks: True, trim_blocks: True\n',
  ],
  body: forms('{{ <any> }} ¦ a={{ <text> }} ¦ {{- <int> -}} ¦ text ¦ {# note #} ¦ {% raw %}{{ x }}{% endraw %}'),
};

export const FORMS = {
  text: forms(String.raw`
    <text> | upper ¦ <text> | lower ¦ <text> | capitalize ¦ <text> | title ¦ <text> | trim ¦ <any> | string ¦ <any> ~ <any> ¦ <text> + <text>
    <text> * <small> ¦ <text>[<int>:] ¦ <text>[:<int>] ¦ <text>[::-1] ¦ <text> | replace('a', <text>) ¦ <text> | replace('l', 'L', 1)
    <text> | indent(<small>) ¦ <text> | indent(2, true) ¦ <text> | indent(width=2, blank=true) ¦ <text> | center(12) ¦ <text> | truncate(9)
    <texts> | join(<text>) ¦ <list> | join(',') ¦ users | join(' ', attribute='name') ¦ <texts> | first ¦ <texts> | last ¦ <texts> | max ¦ <text> | reverse
    <text>.strip() ¦ <text>.lstrip('a/') ¦ <text>.rstrip() ¦ <text>.title() ¦ <text>.replace('e', '') ¦ <text>.zfill(6) ¦ <text>.ljust(7, '.') ¦ ','.join(<texts>)
    <text>.removeprefix('a') ¦ <text>.center(9) ¦ '%s' | format(<any>) ¦ '%s:%03d' | format(<text>, <int>) ¦ '%-6s|%5.1f' % (<text>, <float>) ¦ '%x %r %%' % (<int>, <text>)
    '%(a)s' % {'a': <int>} ¦ '%g %e' % (<float>, <float>) ¦ '{} {}'.format(<any>, <int>) ¦ '{0:>8}|{n:04d}|{1:.2f}'.format(<text>, <float>, n=<int>) ¦ '{:,}'.format(<int>)
    <text> | quote ¦ <any> | quote ¦ <text> | b64encode ¦ <text> | b64encode | b64decode ¦ <text> | hash('sha256') ¦ <text> | md5 ¦ <text> | checksum ¦ <text> | urlencode ¦ rules | urlencode
    <text> | e | string ~ '' ¦ <text> | basename ¦ <text> | dirname ¦ <text> | normpath ¦ [<text>, <text>] | path_join ¦ <any> | type_debug
    <text> | regex_replace(<pattern>, '-') ¦ <text> | regex_replace('(?P<c>[aeo])', '<\\g<c>>') ¦ <text> | regex_replace('(\w+)', '\1\1', count=1) ¦ <text> | regex_replace('^(.)', '\\1$1', multiline=true)
    (<int> * 1000) | human_readable ¦ <int> | human_readable(isbits=true, unit='K') ¦ {'k': [long ~ <text>, {'l': long ~ <text>}]} | to_nice_yaml ¦ ([<text>] * 12) | to_yaml
    <text> | regex_escape ¦ <text> | comment ¦ <text> | comment('c') ¦ <text> | comment('cblock') ¦ <text> | comment('xml', prefix_count=2) ¦ <text> | comment(decoration='; ', prefix='', postfix='--')
    <any> | to_json ¦ <map> | to_json(sort_keys=true) ¦ <any> | to_nice_json ¦ <map> | to_nice_json(indent=2) ¦ <map> | to_yaml ¦ <list> | to_yaml ¦ <any> | to_nice_yaml ¦ {'k': <text>, 'l': [<any>]} | to_nice_yaml(indent=2) ¦ [<text>, <text>] | to_yaml`),
  int: forms(`
    <int> + <int> ¦ <int> - <int> ¦ <int> * <int> ¦ <int> // <int> ¦ <int> % <int> ¦ <int> ** <small> ¦ -<int> ¦ <any> | int ¦ <text> | int(5) ¦ <text> | int(base=16) ¦ <float> | int
    <size> | human_to_bytes ¦ <size> | human_to_bytes('K', isbits=true)
    <text> | length ¦ <list> | count ¦ <map> | length ¦ <ints> | sum ¦ <ints> | min ¦ <ints> | max ¦ <int> | abs ¦ <text>.find('l') ¦ <text>.count('a') ¦ <text> | wordcount ¦ users | sum(attribute='uid') ¦ <int> | round`),
  float: forms(`
    <int> / <int> ¦ <float> * <int> ¦ <float> + <float> ¦ <float> // <small> ¦ <float> % <small> ¦ <any> | float ¦ <float> | round ¦ <float> | round(<small>)
    <float> | round(1, 'floor') ¦ <float> | round(0, 'ceil') ¦ <float> | abs ¦ <small> | pow(<small>) ¦ <int> | root ¦ <int> | log(2) | round(6)`),
  flag: forms(`
    <int> <order> <float> ¦ <text> <order> <text> ¦ <any> <order> <any> ¦ <int> < <int> <= <int> ¦ not <any> ¦ <flag> and <flag> ¦ <flag> or not <flag> ¦ <any> in <list> ¦ <text> not in <text> ¦ <key> in <map>
    <any> | bool ¦ <text> | bool ¦ <any> is defined ¦ <any> is undefined ¦ <any> is not none ¦ <any> is string ¦ <any> is number ¦ <any> is mapping ¦ <any> is sequence ¦ <any> is iterable
    <any> is boolean ¦ <any> is integer ¦ <any> is float ¦ <any> is true ¦ <int> is odd ¦ <int> is even ¦ <int> is divisibleby 3 ¦ <any> is truthy ¦ <text> is falsy(convert_bool=true) ¦ <text> is lower
    <text> is match(<pattern>) ¦ <text> is search(<pattern>, ignorecase=true) ¦ <text> is regex(<pattern>, match_type='fullmatch') ¦ <text>.startswith(('a', 'H')) ¦ <text>.endswith('o') ¦ <text>.isdigit() ¦ <text> is abs
    <release> is version(<release>, '<order>') ¦ <release> is version(<release>, 'ge', strict=true) ¦ <release> is version(<release>, 'lt', version_type='semver')
    <result> is changed ¦ <result> is failed ¦ <result> is succeeded ¦ <result> is skipped ¦ <ints> is subset(<ints>) ¦ <texts> is superset(<texts>) ¦ <list> is contains(<any>) ¦ <list> is all ¦ <list> is any`),
  texts: forms(`
    <text>.split() ¦ <text>.split(',') ¦ <text>.split(none, 1) ¦ <text>.rsplit('.', 1) ¦ <text> | split('/') ¦ <text>.splitlines() ¦ <texts> | sort ¦ <texts> | sort(reverse=true, case_sensitive=true) ¦ <texts> | unique
    <texts> | map('upper') | list ¦ <texts> | select('match', <pattern>) | list ¦ <texts> | reject('eq', 'b') | list ¦ <texts> | select | list ¦ <map>.keys() | list ¦ <map> | list ¦ <texts> + <texts> ¦ <texts>[1:]
    users | map(attribute='name') | list ¦ users | map(attribute='shell', default='sh') | list ¦ <texts> | union(<texts>) | sort(case_sensitive=true) ¦ <texts> | difference(<texts>) | sort(case_sensitive=true)
    <text> | splitext | list ¦ <text>.partition('=') | list ¦ <texts> | map('regex_replace', '^', '-') | list`),
  ints: forms(`
    range(<small>) | list ¦ range(7, 0, -<small>) | list ¦ <ints> | reverse | list ¦ <ints> | select('gt', <int>) | list ¦ <texts> | map('int') | list ¦ [<int>, <int>] ¦ <ints> * 2 ¦ <ints>[::2]
    <ints> | intersect(<ints>) | sort ¦ <ints> | symmetric_difference(<ints>) | sort ¦ <ints> | unique`),
  list: forms(String.raw`
    <texts> ¦ <ints> ¦ [<any>, <any>] ¦ <list> | flatten ¦ <list> | flatten(levels=1) ¦ <list> | flatten(skip_nulls=false) ¦ <map> | dict2items ¦ <map>.items() | list ¦ <map>.values() | list ¦ <map> | dictsort
    <list> | zip(<list>) | list ¦ <ints> | zip_longest(<texts>, fillvalue=0) | list ¦ <ints> | product(<texts>) | list ¦ <list> | batch(<small>) | list ¦ <list> | batch(2, 0) | list ¦ <list> | slice(<small>) | list
    users | selectattr('shell', 'defined') | list ¦ users | rejectattr('uid', '<order>', 1000) | list ¦ users | sort(attribute='uid') ¦ users | groupby('team') | map('first') | list ¦ users | subelements('keys', skip_missing=true)
    <text> | regex_findall(<pattern>) ¦ ['ssh', 'rest'] | map('extract', rules) | list ¦ [<any>, missing] | select('defined') | list`),
  map: forms(`
    <map> | combine(<map>) ¦ <map> | combine(<map>, recursive=true) ¦ [<map>, <map>] | combine(list_merge='append_rp') ¦ <map> | combine(<map>, list_merge='prepend') ¦ <map> | dict2items | items2dict
    dict(z=<any>, a=<int>) ¦ dict(<texts> | zip(<ints>)) ¦ {<text>: <any>} ¦ users | rekey_on_member('name') ¦ users | rekey_on_member('team', duplicates='overwrite') ¦ <map> | to_json | from_json ¦ <map> | to_nice_yaml | from_yaml`),
  any: forms(String.raw`
    <text> ¦ <text> ¦ <int> ¦ <float> ¦ <flag> ¦ <list> ¦ <map> ¦ <any> | default(<any>) ¦ <any> | d(<text>, true) ¦ <any> | ternary(<any>, <int>) ¦ <any> if <any> else <any> ¦ <any> or <any> ¦ <any> and <any>
    <map>[<key>] ¦ <map>.get(<key>) ¦ <map>.get(<key>, <any>) ¦ <list>[<int>] ¦ <list>.0 ¦ <any> | mandatory ¦ 'db' | extract(<map>, 'port') ¦ <text> | regex_search(<pattern>) ¦ <text> | regex_search('(\w)(\d)?', '\\2', '\\1')
    <any> + <any> ¦ <text> | from_yaml`),
  body: [
    '<body><gap><body>',
    '<gap>{%<dash> if <any> <dash>%}<gap><body><gap>{% elif <flag> %}b{%<dash> else %}<gap>c{% endif <dash>%}<gap>',
    '{% for x in <list> <dash>%}<gap>{{ loop.index }}/{{ loop.length }} {{ x }}{{ "," if not loop.last }}<gap>{% else %}none{% endfor %}<gap>',
    '{% for k, v in <map>.items() if k != "a" %}{{ k }}={{ v }} {{ loop.cycle(1, 2) }}{{ loop.previtem | default("") }}<gap>{% endfor %}',
    '{% set v = <any> %}<gap>v={{ v }}',
    '{% set v = 1 %}{% for x in <ints> %}{% set v = v + x %}{{ v }} {% endfor %}v={{ v }}',
    '{% set ns = namespace(n=0) %}{% for x in <ints> %}{% set ns.n = ns.n + x %}{% endfor %}n={{ ns.n }}',
    '{% set l = [] %}{% for x in <list> %}{{ l.append(x) }}{% endfor %}l={{ l }}',
    '{% set m = {} %}{% set _ = m.update(<map>) %}m={{ m }}',
    '{% set v | upper %}:<body>{% endset %}<gap>{{ v }}.',
    '{% filter indent(2) %}:<gap><body>{% endfilter %}',
    '{% macro m(a, b=<int>) <dash>%}<gap>{{ a }}:{{ b }}{% endmacro %}<gap>{{ m(<any>) }} {{ m(b=1, a=<text>) }}',
    '{% macro m() %}[{{ caller(<int>) }}]{% endmacro %}{% call(n) m() %}:{{ n }}{% endcall %}',
    '{% set v = <any> %}:{% include "part.j2" %}<gap><body>',
    ':{% include ["no.j2", "plain.j2"] %}{% include "no.j2" ignore missing %}<gap>',
    '{% import "macros.j2" as lib %}<gap>:{{ lib.line(<any>) }} {{ lib.size }}',
    '{% from "macros.j2" import line as l, greet with context %}:{{ l(<int>) }}<gap>{{ greet() }}',
    '{% with a = <any> %}a={{ a }}{% endwith %}',
    '{% for x in [1, [2, [3]]] recursive %}:{{ loop(x) if x is iterable else x ~ loop.depth }}{% endfor %}',
    '{% for g in users | groupby("team") %}{{ g.grouper }}={{ g.list | length }} {% endfor %}',
    '<gap>{#<dash> note <dash>#}<gap>{% raw %}<gap>{% x %}<gap>{% endraw %}<gap>',
  ],
};
