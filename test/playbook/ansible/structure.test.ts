import { expect } from 'chai';
import { changesOf, describeOnScratch, errorsOf, onScratchNodes, printed } from './support.ts';

const say = (msg, more = {}) => ({ debug: { msg }, ...more });
const play = (more) => [{ hosts: 'all', ...more }];

describeOnScratch("Ansible's roles and includes", () => {
  const test = onScratchNodes();
  const said = async (content, files = {}, flags = {}) => printed(await test.apply(content, { files, ...flags }));

  it('takes the parts of a play in order, and a dependency once', async () => {
    const files = {
      'roles/a/meta/main.yml': { dependencies: ['base'] },
      'roles/a/tasks/main.yml': [say('a after {{ from_base }}')],
      'roles/b/meta/main.yaml': { dependencies: [{ role: 'base' }] },
      'roles/b/tasks/main.yml': [say('b {{ role_name }}')],
      'roles/base/defaults/main/one.yml': { from_base: 'base' },
      'roles/base/tasks/main.yml': [{ set_fact: { count: '{{ count | default(0) + 1 }}' } }],
    };
    const parts = {
      post_tasks: [say('post {{ count }}')],
      tasks: [say('task')],
      roles: ['a', 'b'],
      pre_tasks: [say('pre')],
    };
    expect(await said(play(parts), files)).to.eql(['pre', 'a after base', 'b b', 'task', 'post 1']);
  });

  // Each name is set at its own level and at all below it.
  const LEVELS = 'defaults inventory all group host play file vars block task included fact parameter cli'.split(' ');
  it("ranks variables as Ansible's manual does", async () => {
    const at = (level) => Object.fromEntries(LEVELS.slice(LEVELS.indexOf(level)).map((name) => [`v_${name}`, level]));
    const all = LEVELS.map((name) => `{{ v_${name} }}`).join(' ');
    const files = {
      'roles/r/defaults/main.yml': at('defaults'),
      'roles/r/vars/main.yml': at('vars'),
      'roles/r/vars/more.yml': at('included'),
      'roles/r/tasks/main.yml': [
        { include_vars: 'more.yml' },
        { set_fact: at('fact') },
        { vars: at('block'), block: [say(all, { vars: at('task') })] },
      ],
      'group_vars/all.yml': at('all'),
      'group_vars/web/main.yml': at('group'),
      'host_vars/one': at('host'),
      'vars/file.yml': at('file'),
    };
    const inventory = { vars: at('inventory'), groups: { web: { hosts: 'one' } } };
    const content = [
      {
        hosts: 'web',
        vars: at('play'),
        vars_files: [['missing.yml', 'file.yml']],
        roles: [{ role: 'r', ...at('parameter') }],
      },
    ];
    expect(await said(content, files, { inventory, vars: at('cli') })).to.eql([LEVELS.join(' ')]);
  });

  it('passes the keywords of an import on to each step, and those of an include not', async () => {
    const files = { 'part.yml': [{ set_fact: { stop: true } }, say('{{ how }}')] };
    const use = (how) => ({ [how]: 'part.yml', when: 'not stop | default(false)', vars: { how } });
    expect(await said([use('import_tasks'), say('end')], files)).to.eql(['end']);
    expect(await said([use('include_tasks')], files)).to.eql(['include_tasks']);
  });

  it("does not ignore the failure of an included step for the include's `ignore_errors`", async () => {
    const files = { 'part.yml': [{ fail: { msg: 'inside' } }] };
    expect(errorsOf(await test.run([{ include_tasks: 'part.yml', ignore_errors: true }], { files }))).to.include(
      'inside',
    );
  });

  it('includes a file for each item, and finds it by a fact', async () => {
    const files = {
      'roles/r/tasks/main.yml': [
        {
          include_tasks: '{{ item }}',
          with_first_found: ['{{ nothing }}.yml', '{{ ansible_system }}.yml', 'other.yml'],
        },
        { include_role: { name: 'r', tasks_from: 'other' }, loop: [1, 2], loop_control: { loop_var: 'n' } },
      ],
      'roles/r/tasks/Linux.yml': [say('linux')],
      'roles/r/tasks/other.yml': [say('other {{ n }}')],
    };
    expect(await said(play({ roles: ['r'] }), files)).to.eql(['linux', 'other 1', 'other 2']);
  });

  it('chooses steps by their tags, and refuses a tag that nothing has', async () => {
    const files = { 'part.yml': [say('inner', { tags: 'inner' }), say('plain')] };
    const steps = [
      { include_tasks: 'part.yml', tags: 'always' },
      { block: [say('block')], tags: 'outer' },
      say('never', { tags: 'never' }),
    ];
    expect(await said(steps, files, { tags: ['inner'] })).to.eql(['inner']);
    expect(await said(steps, files, { skipTags: ['outer'] })).to.eql(['inner', 'plain']);
    expect(errorsOf(await test.run(steps, { files, tags: ['iner'] }))).to.include('Did you mean "inner"');
  });

  it('reads key=value arguments, full names, args, omit and module_defaults', async () => {
    await test.apply(`
      - hosts: all
        vars: { more: { content: whole } }
        module_defaults: { ansible.builtin.copy: { mode: 0600 } }
        tasks:
          - ansible.builtin.copy: dest=/srv/a content="x = {{ 'a b' }}\\n" mode=0640
          - action: copy dest=/srv/b
            args: "{{ more }}"
          - copy: { dest: /srv/c, content: c, mode: "{{ nothing | default(omit) }}", nonsense: "{{ omit }}" }
          - command: touch "two words" chdir=/srv creates=/srv/d
          - shell: echo "$WORD" a=b >/srv/e
            environment: { WORD: set }
    `);
    expect(test.node.exec('cd /srv; stat -c %a a b c; cat a b c e; ls two*')).to.equal(
      '640\n600\n600\nx = a b\nwholecset a=b\ntwo words',
    );
  });

  it("checks a role's arguments before it runs", async () => {
    const options = { port: { type: 'int', required: true }, mode: { choices: ['a', 'b'] } };
    const files = {
      'roles/r/meta/argument_specs.yml': { argument_specs: { main: { options } } },
      'roles/r/tasks/main.yml': [say('ran')],
    };
    expect(await said(play({ roles: [{ role: 'r', vars: { port: '80' } }] }), files)).to.eql(['ran']);
    expect(errorsOf(await test.run(play({ roles: ['r'], vars: { mode: 'c' } }), { files }))).to.include(
      'port is required; mode must be one of a, b',
    );
  });

  it('names all that is not supported and sure to be reached, and changes nothing', async () => {
    const steps = [
      { copy: 'dest=/srv/a content=a' },
      { pacman: 'name=a' },
      { copy: 'dest=/srv/b contents=b' },
      { pacman: 'name=b', when: 'ansible_system == "BSD"' },
    ];
    const { problems } = await test.run(steps);
    expect(problems.map(({ place, message }) => `${/site.yml:\d+/.exec(place)[0]} ${message}`)).to.eql([
      'site.yml:4 the module pacman is not supported',
      'site.yml:5 copy does not take "contents" here',
    ]);
    expect(test.node.read('/srv/a')).to.equal(undefined);
  });

  it('warns of what is not supported and may be reached', async () => {
    const plan = await test.plan([
      { command: 'true', register: 'r' },
      { pacman: 'name=a', when: 'r.rc != 0' },
    ]);
    expect(plan.warnings[0].message).to.match(/pacman is not supported. A node that gets to this step will fail/);
  });

  it('resolves a secret only when a step reads it, and shows it nowhere', async () => {
    const inventory = { secretVars: { used: { command: ['echo', 'hunter2'] }, idle: { env: 'PROVISION_TEST_UNSET' } } };
    const report = await test.apply(
      [{ set_fact: { copy: '{{ used }}' } }, { copy: 'dest=/srv/a content={{ copy }} mode=600' }, say('{{ copy }}')],
      { inventory },
    );
    expect(test.node.read('/srv/a')).to.equal('hunter2');
    expect(JSON.stringify(report)).not.to.include('hunter2');
  });

  it("runs a role in one of provision's own plays, with Ansible's meanings inside it", async () => {
    const files = {
      'roles/r/defaults/main.yml': 'word: role\nratio: 0.50\n',
      'roles/r/tasks/main.yml': [
        { command: 'echo a | b', register: 'said' },
        { copy: 'dest=/srv/a content="{{ word }} {{ ratio }} {{ said.stdout }}"' },
      ],
    };
    const plays = [
      {
        hosts: 'all',
        vars: { word: 'play' },
        roles: ['r'],
        tasks: [{ file: { path: '/srv/b', content: '{{ said.rc }}' } }],
      },
    ];
    const report = await test.cluster.apply({ plays }, { files });
    expect(errorsOf(report)).to.equal('');
    expect([test.node.read('/srv/a'), test.node.read('/srv/b')]).to.eql(['play 0.5 a | b', '0']);
  });

  it('takes back an edit of each of two playbooks by itself', async () => {
    test.node.write('/srv/conf', 'start\n');
    await test.apply([{ lineinfile: 'path=/srv/conf line=first' }]);
    const files = { 'other.yml': play({ tasks: [{ lineinfile: 'path=/srv/conf line=second' }] }) };
    expect(changesOf(await test.apply('- import_playbook: other.yml', { files }))).to.eql(['update /srv/conf']);
    await test.rollback();
    expect(test.node.read('/srv/conf')).to.equal('start\nfirst\n');
  });
});
