import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { command } from '../../../lib/playbook/modules/ansible/commands/command.ts';
import { splitWords } from '../../../lib/playbook/modules/ansible/commands/words.ts';
import { copy } from '../../../lib/playbook/modules/ansible/files/copy.ts';
import { ufw } from '../../../lib/playbook/modules/ansible/system/ufw.ts';
import { hostsMatching } from '../../../lib/playbook/read/ansible/patterns.ts';
import { readLoosely, splitArguments } from '../../../lib/playbook/read/arguments.ts';
import { openInventoryFile } from '../../../lib/project/open.ts';
import { provision } from '../../support/cli.ts';
import { inventoryFile, scratchFolder } from '../../support/scratch.ts';
import { NODES } from '../support.ts';

describe("Ansible's key=value arguments", () => {
  for (const [module, text, expected] of [
    [copy, 'dest=/a content="b c"', { dest: '/a', content: 'b c' }],
    [
      copy,
      "dest={{ a | default('b c') }}/d content='x=\\'y\\'\\n'",
      { dest: "{{ a | default('b c') }}/d", content: "x='y'\n" },
    ],
    [copy, 'content="{{ "a b" }}" mode=', { content: '{{ "a b" }}', mode: '' }],
    [copy, 'content=^a\\.b\\s', { content: '^a\\.b\\s' }],
    [command, 'env A=b  "creates=c" chdir=/d\nnext', { chdir: '/d', cmd: 'env A=b  "creates=c"\nnext' }],
  ])
    it(`are split: ${JSON.stringify(text)}`, () => expect(splitArguments(module, text)).to.eql(expected));

  it('hold a command whose words are those of a shell', () => {
    expect(splitWords(`a 'b c'd "e \\" \\x" f\\ g ''`)).to.eql(['a', 'b cd', 'e " \\x', 'f g', '']);
    expect(splitWords('a "b')).to.equal(undefined);
  });
});

describe('a bare on or off, which YAML reads as a boolean', () => {
  it('is that word for a key that has it among its choices', () => {
    const read = (given) => readLoosely(ufw.params.logging, given, false);
    expect([read(true), read(false)]).to.eql([{ value: 'on' }, { value: 'off' }]);
  });
});

describe("Ansible's host patterns", () => {
  const inventory = openInventoryFile(inventoryFile({ nodes: NODES, groups: { web: { hosts: ['w-2', 'cp-1'] } } }));
  for (const [pattern, names] of Object.entries({
    web: 'w-2 cp-1',
    'web:worker': 'w-2 cp-1 w-1',
    'web:&workers': 'w-2',
    'all:!web': 'w-1',
    '!web': 'w-1',
    'web[0], w-1': 'w-2 w-1',
    'all[1:]': 'w-1 w-2',
    'all[-1]': 'w-2',
    '~w-\\d': 'w-1 w-2',
    'we*': 'w-2 cp-1',
  }))
    it(`select ${names} by ${pattern}`, () =>
      expect(hostsMatching(pattern, inventory).nodes.map(({ name }) => name)).to.eql(names.split(' ')));
});

describe('validate --ansible', () => {
  const run = (words, files, ...flags) =>
    provision(
      [...words.split(' '), '--ansible', 'site.yml', ...flags],
      { nodes: NODES },
      { cwd: scratchFolder(files) },
    );
  const SITE = '- { hosts: all, roles: [r] }\n';

  it('names all that cannot run in one pass, and fails only for what a node is sure to reach', async () => {
    const files = {
      'site.yml': SITE,
      'roles/r/library/own.py': '',
      'roles/r/tasks/main.yml':
        '- include_tasks: arch.yml\n  when: ansible_os_family == "Archlinux"\n- own: {}\n- ping: { date: 1 }\n',
      'roles/r/tasks/arch.yml': '- pacman: name=a\n',
      'roles/r/templates/a.j2': '\n{{ 1 | own_filter }}\n',
    };
    const { exitCode, stderr } = await run('validate', files);
    const lines = stderr.split('\n').filter((line) => !line.startsWith(' '));
    expect(lines.map((line) => line.replace(/: \/.*\/r\//, ' '))).to.eql([
      'warning tasks/arch.yml:1:11: [0].pacman: the module pacman is not supported, which matters if a node gets there',
      'warning templates/a.j2:2: unknown filter own_filter, which matters if a node gets there',
      'error tasks/main.yml:3:3: [1].own: own is a module written in Python, and provision runs no Python',
      'error tasks/main.yml:4:17: [2].ping.date: ping does not take "date" here',
    ]);
    expect(exitCode).to.equal(2);
    const others = await run('validate', {
      ...files,
      'roles/r/tasks/main.yml': files['roles/r/tasks/main.yml'].split('- own')[0],
    });
    expect(others.exitCode).to.equal(0);
  });

  for (const [site, message] of Object.entries({
    [SITE]: /site.yml:1:\d+: \[0\].roles\[0\]: there is no role "r"\n.*ansible-galaxy/,
    '- { hosts: al, tasks: [ping:] }': /"al" matches no node/,
    '- { hosts: all, task: [] }': /task: unknown key/,
    '- import_playbook: site.yml': /imports itself/,
    '- { hosts: all, tasks: [import_tasks: gone.yml] }': /there is no gone.yml/,
    '- { hosts: all, vars_prompt: [name: word] }': /--var word=VALUE/,
    'plays: []': /--playbook/,
  }))
    it(`refuses ${site.trim()}`, async () => {
      const { exitCode, stderr } = await run('validate', { 'site.yml': site });
      expect(stderr).to.match(message);
      expect(exitCode).to.equal(2);
    });

  it('opens a vault with the password file of the command line or of ansible.cfg, and else names the way', async () => {
    const vault = readFileSync(join(import.meta.dirname, '../../document/fixtures/vault/whole.yml'));
    const files = {
      'site.yml': '- { hosts: all, tasks: [debug: msg=a] }',
      'group_vars/all.yml': vault,
      key: 'first-password',
    };
    expect((await run('validate', files)).stderr).to.include('--vault-password-file');
    expect((await run('validate', files, '--vault-password-file', 'key')).exitCode).to.equal(0);
    expect(
      (await run('validate', { ...files, 'ansible.cfg': '[defaults]\nvault_password_file = key\n' })).exitCode,
    ).to.equal(0);
  });
});
