// Lookups, with the variables and files of generate.ts.
export const REFUSED = Symbol('refused');

export const LOOKUP_CASES: [string, unknown][] = [
  [
    '[lookup("items", ["a", "b"], "c"), lookup("items", [1, 2]), lookup("items", [1]), lookup("items", [])]',
    ['a,b,c', [1, 2], 1, []],
  ],
  ['[q("list", [1], 2), lookup("ansible.builtin.list", "a", wantlist=true)]', [[[1], 2], ['a']]],
  [
    'query("indexed_items", ["a", "b"])',
    [
      [0, 'a'],
      [1, 'b'],
    ],
  ],
  [
    'q("dict", rules)',
    [
      { key: 'ssh', value: 'ACCEPT' },
      { key: 'rest', value: 'DROP' },
    ],
  ],
  ['q("dict", names)', REFUSED],
  [
    'q("nested", [1, [2, 3]], ["a", "b"])',
    [
      [1, 'a'],
      [1, 'b'],
      [2, 3, 'a'],
      [2, 3, 'b'],
    ],
  ],
  [
    'q("nested", rules, [0])',
    [
      ['ssh', 0],
      ['rest', 0],
    ],
  ],
  [
    'q("together", [1, 2], ["a"])',
    [
      [1, 'a'],
      [2, null],
    ],
  ],
  [
    'q("subelements", [{"n": 1, "a": {"b": [7, 8]}}, {"n": 2}], "a.b", {"skip_missing": true})',
    [
      [{ n: 1, a: {} }, 7],
      [{ n: 1, a: {} }, 8],
    ],
  ],
  ['q("subelements", users, "keys")', REFUSED],
  [
    '[lookup("sequence", "3"), lookup("sequence", "2-8/3:h%02d"), lookup("sequence", "start=4 end=0 stride=-2")]',
    ['1,2,3', 'h02,h05,h08', '4,2,0'],
  ],
  ['[lookup("sequence", start=0, count=2, format="%x"), q("sequence", "count=0")]', ['0,1', []]],
  ['q("sequence", "start=3 end=1")', REFUSED],
  ['[lookup("file", "plain.j2"), lookup("file", "a.txt", rstrip=false, lstrip=true)]', ['one\ntwo', 'A\n']],
  ['lookup("file", "{{ word[:0] }}a.txt")', ' A'],
  ['lookup("unvault", "a.txt")', ' A\n'],
  ['lookup("file", "none")', REFUSED],
  ['[lookup("file", "none", errors="ignore"), q("file", "none", errors="ignore")]', [null, []]],
  ['lookup("file", missing) | default("d")', 'd'],
  ['lookup("no_such_lookup", errors="ignore")', REFUSED],
  ['q("fileglob", "*.txt") | map("basename") | sort', ['a.txt', 'b.txt']],
  ['q("fileglob", "files/[!a].t?t", "none/*") | map("basename")', ['b.txt']],
  ['lookup("first_found", ["none", "plain.j2", "part.j2"]) | basename', 'plain.j2'],
  ['lookup("first_found", {"files": ["none", "b.txt"], "paths": ["nowhere", "files"]}) | basename', 'b.txt'],
  ['lookup("first_found", files="none,b.txt", paths="nowhere:files") | basename', 'b.txt'],
  ['[q("first_found", "none", skip=true), q("first_found", {"files": ["none"], "skip": true})]', [[], []]],
  ['q("first_found", "none")', REFUSED],
  ['lookup("template", "t.j2", template_vars={"v": 1})', 'hello 1\n'],
  ['[lookup("vars", "port"), lookup("vars", "no", default=2), lookup("vars", "no") | default(3)]', [8080, 2, 3]],
  ['lookup("vars", "no")', REFUSED],
  ['q("varnames", "^por")', ['port', 'ports']],
  [
    '[lookup("env", "NO_SUCH_NAME"), lookup("env", "NO_SUCH_NAME", default="d"), lookup("env", "PATH") > ""]',
    ['', 'd', true],
  ],
  ['lookup("env", "NO_SUCH_NAME", default=missing)', REFUSED],
  ['q("ini", "User", "home", "text", "none", section="db", file="a.ini")', ['eve', '/srv/eve', 'one\ntwo', '']],
  [
    '[lookup("ini", "user section=db file=a.ini"), q("ini", "u|r", re=true, section="db", file="a.ini")]',
    ['eve', ['/srv', 'eve']],
  ],
  ['lookup("ini", "user", file="a.ini")', REFUSED],
  [
    '[lookup("csvfile", "b file=a.csv delimiter=, col=2"), q("csvfile", "a", "z", file="a.csv", delimiter=",")]',
    ['4', ['x,"y"']],
  ],
  ['lookup("random_choice", "only")', 'only'],
];
