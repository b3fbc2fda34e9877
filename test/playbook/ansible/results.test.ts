import { expect } from 'chai';
import { changesOf, describeOnScratch, errorsOf, onScratchNodes, printed } from './support.ts';

const say = (msg, more = {}) => ({ debug: { msg }, ...more });
const put = (dest, content, more = {}) => ({ copy: { dest, content }, ...more });
const READ_ONLY = { changed_when: false, check_mode: false };

describeOnScratch('results of steps', () => {
  const test = onScratchNodes();

  it('gives a later step the output of a command', async () => {
    const steps = [
      { shell: 'echo out; echo err >&2; echo x >>/srv/log', register: 'said' },
      put('/srv/copy', '{{ said.stdout }} {{ said.stderr_lines[0] }} {{ said.rc }} {{ said is changed }}'),
    ];
    const report = await test.apply(steps);
    expect(test.node.read('/srv/copy')).to.equal('out err 0 True');
    expect(test.node.read('/srv/log')).to.equal('x\n');
    expect(changesOf(report)).to.eql(['run shell', 'create /srv/copy']);
  });

  it('plans without running anything, and names the step that a change depends on', async () => {
    const plan = await test.plan([
      { name: 'make it', shell: 'touch /srv/ran', register: 'made' },
      put('/srv/copy', '{{ made.stdout }}'),
      put('/srv/maybe', 'text', { when: 'made.rc == 0' }),
      put('/srv/never', 'text', { when: ['made.rc == 0', false] }),
    ]);
    const [, copy, maybe, ...rest] = plan.nodes[0].changes;
    expect([copy.action, copy.resource, copy.summary]).to.eql(['unknown', '/srv/copy', 'may change, after "make it"']);
    expect([maybe.summary, maybe.diff.after]).to.eql(['may create, depending on "make it"', 'text']);
    expect(rest).to.eql([]);
    expect(test.node.exec('ls -A /srv /var/lib')).not.to.match(/ran|provision/);
  });

  it('runs a command in a plan only where its author wrote both marks, and says so', async () => {
    const command = (name, marks) => ({ shell: `touch /srv/${name}`, ...marks });
    const plan = await test.plan([
      command('both', READ_ONLY),
      command('unchanged', { changed_when: false }),
      command('unchecked', { check_mode: false }),
    ]);
    expect(test.node.exec('ls /srv')).to.equal('both');
    expect(plan.notes.map(({ message }) => message).join('\n'))
      .to.include('this plan ran `touch /srv/both`')
      .and.include('an apply will run `touch /srv/unchanged`');
  });

  it('does not trust what it reads after a command that it has passed over', async () => {
    const steps = [
      { name: 'mark', shell: 'touch /srv/mark', changed_when: false },
      { stat: 'path=/srv/mark', register: 'mark' },
      put('/srv/later', '', { when: 'mark.stat.exists' }),
    ];
    expect(changesOf(await test.plan(steps))).to.eql(['unknown /srv/later']);
  });

  it('does not fail a plan for what an earlier change will bring', async () => {
    const steps = [
      put('/srv/tool', '#!/bin/sh\necho 7', { args: { mode: '0755' } }),
      { command: '/srv/tool', register: 'version', ...READ_ONLY },
      { stat: { path: '/srv/tool' }, register: 'found' },
      { assert: { that: ['found.stat.exists', 'version.stdout == "7"'] } },
      say('{{ version.stdout }}'),
    ];
    expect(changesOf(await test.plan(steps))).to.eql(['create /srv/tool']);
    expect(printed(await test.apply(steps))).to.eql(['7']);
    const again = await test.apply(steps);
    expect([again.changed, printed(again)]).to.eql([false, ['7']]);
  });

  it('reads a path at its place among the changes', async () => {
    const look = (register) => ({ stat: { path: '/srv/a' }, register });
    const steps = [
      look('before'),
      put('/srv/a', ''),
      look('between'),
      { file: 'path=/srv/a state=absent' },
      look('after'),
    ];
    const report = await test.apply([...steps, say('{{ [before, between, after] | map(attribute="stat.exists") }}')]);
    expect(printed(report)).to.eql(['[false,true,false]']);
  });

  it('leaves no record of a run whose commands count as no change', async () => {
    const report = await test.apply([
      { command: 'true', changed_when: false },
      { command: 'echo same', register: 'r', changed_when: '"new" in r.stdout' },
    ]);
    expect(report.changed).to.equal(false);
    expect(test.node.exec('ls /var/lib')).to.equal('');
  });

  it('leaves no record of a temporary file that counts as no change, so a rollback finds the real run', async () => {
    const steps = [
      put('/srv/draft', 'a\n', { changed_when: false }),
      { lineinfile: 'path=/srv/draft line=b', changed_when: false },
      { copy: 'src=/srv/draft dest=/srv/final remote_src=yes' },
      { file: 'path=/srv/draft state=absent', changed_when: false },
    ];
    expect(changesOf(await test.apply(steps))).to.eql(['create /srv/final']);
    expect((await test.apply(steps)).changed).to.equal(false);
    await test.rollback();
    expect(test.node.exec('ls /srv')).to.equal('');
  });

  it('reports a command that its result calls a change', async () => {
    const report = await test.apply([
      { name: 'add', command: 'echo new', register: 'r', changed_when: '"new" in r.stdout' },
    ]);
    expect(changesOf(report)).to.eql(['run add']);
  });

  it('stops at a failure, and names the step', async () => {
    const report = await test.run([{ shell: 'echo why; exit 3', register: 'r' }, put('/srv/later', '{{ r.rc }}')]);
    expect(errorsOf(report)).to.include('why').and.include('shell');
    expect(test.node.read('/srv/later')).to.equal(undefined);
  });

  it('changes nothing when the plan can tell that a later step fails', async () => {
    const report = await test.run([put('/srv/a', ''), { fail: 'msg="no way"' }]);
    expect(errorsOf(report)).to.match(/site.yml:\d+:\d+ failed: no way/);
    expect(test.node.read('/srv/a')).to.equal(undefined);
  });

  it('makes a result of a failure under ignore_errors and failed_when, and keeps what came before', async () => {
    const report = await test.apply([
      put('/srv/a', 'kept'),
      { shell: 'exit 3', register: 'ignored', ignore_errors: true },
      { shell: 'exit 4', register: 'judged', failed_when: 'judged.rc != 4' },
      { lineinfile: 'path=/srv/missing line=x', register: 'edit', ignore_errors: true },
      put('/srv/b', 'x', { args: { validate: 'false %s' }, register: 'invalid', ignore_errors: true }),
      say('{{ [ignored.rc, ignored is failed, judged is failed, edit is failed, invalid is failed] }}'),
    ]);
    expect(printed(report)).to.eql(['[3,true,false,true,true]']);
    expect([test.node.read('/srv/a'), test.node.read('/srv/b')]).to.eql(['kept', undefined]);
  });

  it('repeats a step until its condition holds, and fails when the retries are used up', async () => {
    const count = (retries) => ({
      shell: 'echo x >>/srv/n; wc -l </srv/n',
      register: 'n',
      until: 'n.stdout | int >= 3',
      retries,
      delay: 0,
    });
    expect((await test.run([count(1)])).ok).to.equal(false);
    test.node.write('/srv/n', undefined);
    expect(printed(await test.apply([count(5), say('{{ n.attempts }}')]))).to.eql(['3']);
  });

  it('runs rescue after a failure, and always in either case', async () => {
    const guarded = (cmd) => ({
      block: [{ name: 'try', shell: cmd }, say('went on')],
      rescue: [say('{{ ansible_failed_task.name }} {{ ansible_failed_result.rc }}'), put('/srv/rescued', '')],
      always: [say('always')],
    });
    expect(changesOf(await test.plan([guarded('exit 5')]))).to.eql(['run try', 'unknown /srv/rescued']);
    expect(printed(await test.apply([guarded('true')]))).to.eql(['went on', 'always']);
    expect(printed(await test.apply([guarded('exit 5'), say('after')]))).to.eql(['try 5', 'always', 'after']);
  });

  it('does what always asks before the failure stops the node', async () => {
    const report = await test.run([
      { block: [{ command: 'false' }], always: [put('/srv/cleaned', '')] },
      put('/srv/later', ''),
    ]);
    expect(report.nodes[0].status).to.equal('failed');
    expect([test.node.read('/srv/cleaned'), test.node.read('/srv/later')]).to.eql(['', undefined]);
  });

  it('registers each item of a loop, and lets set_fact build on the item before', async () => {
    const report = await test.apply([
      { command: 'echo {{ item }}', loop: [1, 2, 3], when: 'item != 2', register: 'all', ...READ_ONLY },
      {
        set_fact: { seen: '{{ seen | default([]) + [one.stdout | default("-")] }}' },
        loop: '{{ all.results }}',
        loop_control: { loop_var: 'one' },
      },
      say('{{ seen }} {{ all.results[1].item }} {{ all.results[1] is skipped }}'),
    ]);
    expect(printed(report)).to.eql(["['1', '-', '3'] 2 True"]);
  });

  it('takes no output for a template', async () => {
    test.node.write('/srv/text', '{{ 1 + 1 }}');
    const report = await test.apply([
      { command: 'cat /srv/text', register: 'r', ...READ_ONLY },
      { set_fact: { kept: '{{ r.stdout }}' } },
      say('{{ kept }}'),
    ]);
    expect(printed(report)).to.eql(['{{ 1 + 1 }}']);
  });

  it('only compares a step with check_mode: true', async () => {
    const report = await test.apply([put('/srv/a', 'x', { check_mode: true, register: 'r' }), say('{{ r.changed }}')]);
    expect([printed(report), report.changed, test.node.read('/srv/a')]).to.eql([['true'], false, undefined]);
  });

  it('hides the result of a step with no_log wherever it goes', async () => {
    test.node.write('/srv/key', 'hunter2-key');
    const report = await test.run([
      { command: 'cat /srv/key', register: 'key', no_log: true, ...READ_ONLY },
      put('/srv/copy', 'key={{ key.stdout }}', { args: { mode: '0600' } }),
      say('{{ key.stdout }}'),
      { shell: 'cat /srv/copy; exit 1' },
    ]);
    expect(report.ok).to.equal(false);
    expect(JSON.stringify(report)).not.to.include('hunter2');
  });

  it('makes several edits of one file in one transaction, and takes them back', async () => {
    test.node.write('/srv/conf', 'a=1\n');
    const steps = [
      { lineinfile: { path: '/srv/conf', line: 'b=1' } },
      { replace: { path: '/srv/conf', regexp: '^b=1$', replace: 'b=1\nc=2' }, when: 'first | default(true)' },
      { lineinfile: { path: '/srv/conf', regexp: '^a=', line: 'a=2' } },
    ];
    expect((await test.apply(steps)).phases).to.have.length(1);
    expect(test.node.read('/srv/conf')).to.equal('a=2\nb=1\nc=2\n');
    await test.rollback();
    expect(test.node.read('/srv/conf')).to.equal('a=1\n');
  });

  it('takes back a run that was made in parts, as one', async () => {
    test.node.write('/srv/a', 'old');
    await test.apply([
      put('/srv/a', 'new'),
      { command: 'cat /srv/a', register: 'r', ...READ_ONLY },
      put('/srv/b', '{{ r.stdout }}'),
    ]);
    expect(test.node.read('/srv/b')).to.equal('new');
    await test.rollback();
    expect([test.node.read('/srv/a'), test.node.read('/srv/b')]).to.eql(['old', undefined]);
  });
});

describeOnScratch('results between nodes', () => {
  const test = onScratchNodes(['one', 'two', 'three']);
  const all = (path) => Object.values(test.cluster.nodes).map((node) => node.read(path));

  it('makes a value once, on another node, and uses it on all', async () => {
    const steps = [
      { shell: 'echo token-$$ | tee -a /srv/tokens', register: 'token', run_once: true, delegate_to: 'three' },
      put('/srv/token', '{{ token.stdout }}\n'),
    ];
    const report = await test.apply(steps, { hosts: ['one', 'two'] });
    const token = test.cluster.nodes.three.read('/srv/tokens');
    expect(all('/srv/token')).to.eql([token, token, undefined]);
    expect(report.nodes.map(({ name, status }) => `${name} ${status}`)).to.eql([
      'one changed',
      'two changed',
      'three changed',
    ]);
  });

  it("reads another node's results, variables and facts through hostvars, also outside --hosts", async () => {
    const plays = [
      { hosts: 'one', tasks: [{ command: 'echo from one', register: 'said' }] },
      {
        hosts: 'two',
        tasks: [
          say('{{ hostvars.one.said.stdout }}, {{ hostvars.three.ansible_host }}, {{ hostvars.three.ansible_system }}'),
        ],
      },
    ];
    expect(printed(await test.apply(plays, { hosts: ['one', 'two'] }))).to.eql(['from one, 192.0.2.3, Linux']);
  });

  it('lets all nodes finish a command before any starts the next', async () => {
    const log = (word, when) => ({ shell: `echo ${word} >>/mnt/log`, when: `inventory_hostname == "${when}"` });
    await test.apply([log('first', 'three'), log('second', 'one'), log('third', 'two')]);
    expect(test.node.exec('cat /mnt/log')).to.equal('first\nsecond\nthird');
  });

  it('gives facts to the delegate under delegate_facts', async () => {
    const share = {
      set_fact: { word: 'shared' },
      delegate_to: '{{ item }}',
      delegate_facts: true,
      loop: '{{ groups.all }}',
      when: 'inventory_hostname == "two"',
    };
    expect(printed(await test.apply([share, say('{{ word }}')]), 'three')).to.eql(['shared']);
  });

  it('stops all nodes when one fails, unless --max-failures allows it', async () => {
    const steps = [{ shell: 'test {{ inventory_hostname }} != two', register: 'r' }, put('/srv/later', '{{ r.rc }}')];
    await test.run(steps);
    expect(all('/srv/later')).to.eql([undefined, undefined, undefined]);
    await test.run(steps, { maxFailures: 1 });
    expect(all('/srv/later')).to.eql(['0', undefined, '0']);
  });

  it('ends the play for one node, or for all', async () => {
    const end = (meta, node) => ({ meta, when: `inventory_hostname == "${node}"` });
    const tasks = [end('end_host', 'one'), put('/srv/a', ''), end('end_play', 'two'), put('/srv/b', '')];
    await test.apply([
      { hosts: 'all', tasks },
      { hosts: 'one', tasks: [put('/srv/b', 'next')] },
    ]);
    expect([all('/srv/a'), all('/srv/b')]).to.eql([
      [undefined, '', ''],
      ['next', undefined, undefined],
    ]);
  });

  it("has the same keywords in provision's own dialect", async () => {
    const tasks = [
      { command: 'echo a | tr a b', register: 'word', run_once: true, delegate_to: 'two' },
      { set_fact: { twice: '{{ word.stdout * 2 }}', count: 2 } },
      {
        block: [{ command: 'exit 1' }],
        rescue: [{ file: { path: '/srv/out', content: '{{ hostvars.one.twice }} {{ count + 1 }}' } }],
      },
    ];
    expect(errorsOf(await test.cluster.apply(tasks))).to.equal('');
    expect(all('/srv/out')).to.eql(['bb 3', 'bb 3', 'bb 3']);
  });
});
