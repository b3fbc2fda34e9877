// Random Ansible inventories, as the files of a folder.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';

const vaultFixture = (name) => readFileSync(new URL(`../document/fixtures/vault/${name}`, import.meta.url), 'utf8');
const VAULTED = `!vault ${JSON.stringify(/\$ANSIBLE_VAULT[^]*?(?=\nlabelled)/.exec(vaultFixture('values.yml'))[0].replaceAll(' ', ''))}`;

const HOSTS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];
const GROUPS = ['web', 'Zone', 'etcd', 'worker', 'agents', 'masters', 'db', 'a-b', 'apps'];
const NAMES = ['a', 'b', 'c', 'token', 'db_password', 'mode'];
const YAML_VALUES = String.raw`
  true ; no ; y ; "yes" ; "tRuE" ; 0644 ; "0644" ; 12 ; -3 ; "12" ; 1.10 ; 2.0 ; -0.5 ; 1.5e-7 ; 1.0e+22 ; 1e3 ; 1:30 ; ~ ; ""
  1234567890123456 ; "null" ; text ; " padded " ; "two\nlines\n" ; "\ttab\r\n" ; "“quoted”" ; "{{ inventory_hostname }}-x"
  !unsafe "{{ raw }} {% x %} {{{# y\n" ; [1, 2.5, "x", [on]] ; {k: {80: a, "<<": 3.0}, z: []} ; {} ; "a: #b" ; VAULTED ; [{p: VAULTED}]`;
const INI_VALUES = String.raw`
  true ; True ; False ; None ; 0644 ; 0o644 ; 0x1F ; 00 ; 12 ; -3 ; 1_000 ; 1.10 ; 2. ; .5 ; 1e3 ; 1e-7 ; 1.2.3 ; 1-2 ; text ; a,b ; 1,2
  'quoted' ; "12" ; 'a\tb\x41\d' ; r'a\n' ; 'a' "b" ; [1, 'x', [None]] ; [a] ; (1) ; (1,) ; {'k': 2.0, 3: True} ; {"k": true} ; [] ; {}
  {{ inventory_hostname }}-x ; two words ; 5 # note ; text # note ; it's ; http://a:1/?b=c ; 10.0.0.0/8`;
const valuesOf = (table) =>
  table
    .trim()
    .split(/ ; |\n\s*/)
    .map((value) => value.replace('VAULTED', () => VAULTED));

export function inventories(count: number, seed: number): Record<string, string>[] {
  return fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: count }).map((stream) => {
    const below = (limit) => stream.next().value % limit;
    const pick = (items) => items[below(items.length)];
    const some = (items, outOf) =>
      items
        .filter(() => below(outOf) === 0)
        .map((item) => [below(99), item])
        .toSorted((a, b) => a[0] - b[0])
        .map(([, item]) => item);
    const pairs = (table) => some(NAMES, 4).map((name) => [name, pick(valuesOf(table))]);
    const mapping = (entries) => `{${entries.map((pair) => pair.join(': ')).join(', ')}}`;

    const order = some(GROUPS, 1);
    const groups = ['all', ...order].map((name, index) => ({
      name,
      hosts: some(HOSTS, name === 'all' ? 1 : 4),
      children: name === 'all' ? [] : some(order.slice(index), 5),
      priority: below(6) === 0 ? [['ansible_group_priority', below(4)]] : [],
    }));
    const asIni = ({ name, hosts, children, priority }) =>
      [
        `[${name}]`,
        ...hosts.map((host) =>
          [
            host + pick(['', '', ':2222']),
            ...some(pairs(INI_VALUES), 3).map(([key, value]) => `${key}="${value.replaceAll(/["\\]/g, '\\$&')}"`),
          ].join(' '),
        ),
        `[${name}:children]`,
        ...children,
        `[${name}:vars]`,
        ...[...pairs(INI_VALUES), ...priority].map((pair) => pair.join(pick(['=', ' = ']))),
        ...children.map((child) => `[${child}]`),
      ].join('\n');
    const asYaml = ({ name, hosts, children, priority }) =>
      `${name}: ${mapping([
        ['hosts', mapping(hosts.map((host) => [host, mapping(some(pairs(YAML_VALUES), 3))]))],
        ['children', mapping(children.map((child) => [child, '{}']))],
        ['vars', mapping([...pairs(YAML_VALUES), ...priority])],
      ])}`;

    const cut = pick([0, groups.length, below(groups.length)]);
    const files = {};
    if (cut > 0) files[pick(['hosts', 'z.ini'])] = groups.slice(0, cut).map(asIni).join('\n');
    if (cut < groups.length) files[pick(['inventory.yml', 'more/a.yaml'])] = groups.slice(cut).map(asYaml).join('\n');
    const owners = [
      ...groups.map(({ name }) => `group_vars/${name}`),
      'group_vars/ungrouped',
      ...HOSTS.map((host) => `host_vars/${host}`),
    ];
    for (const owner of some(owners, 2))
      for (const end of pick([[''], ['.yml'], ['.yaml', '.yml'], ['.json'], ['/b.yml', '/a', '/c/d.yaml', '/e.txt']]))
        files[owner + end] =
          end === '.json'
            ? '{"a": 1e3, "b": "yes"}'
            : below(12) === 0
              ? vaultFixture('whole.yml')
              : mapping(pairs(YAML_VALUES));
    return files;
  });
}
