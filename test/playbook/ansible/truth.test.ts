// What a plan may and may not do, and what each step sees of those before it.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect } from 'chai';
import { NodeError } from '../../../lib/errors.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { describeOnScratch, errorsOf, onScratchNodes, printed } from './support.ts';

const say = (msg, more = {}) => ({ debug: { msg }, ...more });
const put = (dest, content, more = {}) => ({ copy: { dest, content }, ...more });
const on = (hosts, ...tasks) => ({ hosts, tasks });
const READ_ONLY = { changed_when: false, check_mode: false };

describeOnScratch('a plan of steps with results', () => {
  const test = onScratchNodes();

  it('leaves no `failed_when` unjudged that reads what is unknown', async () => {
    const report = await test.run([
      { command: 'echo bad', register: 'r' },
      say('', { failed_when: 'r.stdout == "bad"' }),
    ]);
    expect(errorsOf(report)).to.include('`failed_when` holds');
  });

  it('does not fail for a download that an earlier step may make possible', async () => {
    const server = createServer((_request, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const keys = { authorized_key: { user: 'root', key: `http://127.0.0.1:${server.address().port}/keys` } };
    try {
      const { nodes } = await test.plan([{ command: 'true' }, keys]);
      expect(nodes[0].changes.map(({ action }) => action)).to.eql(['run', 'unknown']);
      expect(errorsOf(await test.run([keys]))).to.include('Error getting key');
    } finally {
      server.close();
    }
  });

  it('knows that `creates` skips a script, and not a command', async () => {
    const steps = ['script', 'command'].flatMap((module) => [
      { [module]: 'a.sh creates=/srv', register: 'r' },
      say(`${module} {{ r is skipped }}`),
    ]);
    expect(printed(await test.apply(steps, { files: { 'a.sh': 'exit 1' } }))).to.eql(['script True', 'command False']);
  });

  it("reads a folder of variables in Ansible's order", async () => {
    const names = ['z.yml', 'a/z.yml', 'a-b/a.yml', 'a/b/a.yml', 'b/a.yml'];
    const files = Object.fromEntries(names.map((name) => [`v/${name}`, { last: name }]));
    const read = "r.ansible_included_var_files | map('regex_replace', '.*/v/', '') | join(' ')";
    const steps = [{ include_vars: { dir: 'v' }, register: 'r' }, say(`{{ last }}: {{ ${read} }}`)];
    expect(printed(await test.apply(steps, { files }))).to.eql([`b/a.yml: ${names.join(' ')}`]);
  });

  it('runs no command with a placeholder for a secret', async () => {
    const flags = { inventory: { secretVars: { word: { env: 'PROVISION_TEST_UNSET' } } }, skipSecrets: true };
    await test.plan([{ shell: 'echo {{ word }} >/srv/tried', ...READ_ONLY }], flags);
    expect(test.node.read('/srv/tried')).to.equal(undefined);
  });

  it('names a command that counts as no change even if its text is unknown', async () => {
    const first = { command: 'echo a', register: 'r', changed_when: false };
    const { notes } = await test.plan([first, { name: 'second', command: 'echo {{ r.stdout }}', changed_when: false }]);
    expect(notes.map(({ message }) => message).join()).to.include('"second"');
  });

  it('is no longer the saved one when a command that counts as no change was added', async () => {
    const { seals } = await test.plan([put('/srv/a', '')], { review: { salt: 's' } });
    const steps = [put('/srv/a', ''), { command: 'touch /srv/b', changed_when: false }];
    expect(errorsOf(await test.run(steps, { review: { salt: 's', seals } }))).to.include('out of date');
    const review = { salt: 's', seals: (await test.plan(steps, { review: { salt: 's' } })).seals };
    await test.apply(steps, { review });
  });

  it('is shown for approval before a command runs on this machine, and reads nothing behind that', async () => {
    const folder = scratchFolder({});
    const plays = [on('localhost', { command: `touch ${folder}/a` }, { command: `touch ${folder}/b`, ...READ_ONLY })];
    await test.run(plays, { approve: async () => false });
    expect([existsSync(`${folder}/a`), existsSync(`${folder}/b`)]).to.eql([false, false]);
  });

  it('does not miss a file that a command on this machine will make, or make anew', async () => {
    const path = `${scratchFolder({})}/made`;
    const steps = (word) => [
      { shell: `echo ${word} >${path}`, delegate_to: 'localhost' },
      { copy: { src: path, dest: '/srv/a' } },
      put('/srv/b', `{{ lookup('file', '${path}') }}`),
    ];
    for (const word of ['first', 'second']) {
      await test.apply(steps(word));
      expect([test.node.read('/srv/a'), test.node.read('/srv/b')]).to.eql([`${word}\n`, word]);
    }
  });
});

describeOnScratch('a result', () => {
  const test = onScratchNodes();

  it('decides `ignore_errors` and `notify` too', async () => {
    const tasks = [
      put('/srv/a', '', { register: 'r' }),
      { fail: {}, ignore_errors: '{{ r.changed }}' },
      put('/srv/b', '', { register: 'r' }),
      say('', { changed_when: '1 == 1', notify: '{{ "told" if r.changed else [] }}' }),
    ];
    await test.apply([{ hosts: 'all', tasks, handlers: [{ name: 'told', command: 'touch /srv/told' }] }]);
    expect(test.node.read('/srv/told')).to.equal('');
  });

  it('of a command with `check_mode: true` is that it was skipped', async () => {
    const steps = [{ command: 'true', check_mode: true, register: 'r' }, say('{{ r.changed }} {{ r is skipped }}')];
    expect(printed(await test.apply(steps))).to.eql(['False True']);
  });

  it('is not all that comes of a lost connection', async () => {
    const shell = await test.node.openShell();
    let isLost = false;
    const run = (script, options) => {
      isLost ||= String(script).includes('farewell');
      return isLost ? Promise.reject(new NodeError('the connection was lost')) : shell.run(script, options);
    };
    test.node.openShell = async () => ({ run, close: () => shell.close() });
    const report = await test.run([{ command: 'echo farewell', changed_when: false, ignore_errors: true }]);
    expect(errorsOf(report)).to.include('the connection was');
  });

  it('of a failed step with no_log is hidden', async () => {
    const step = { shell: 'echo $((6 * 7007)) >&2; false', no_log: true };
    const report = await test.apply([
      { ...step, register: 'r', ignore_errors: true },
      say('{{ r.stderr }}'),
      { block: [step], rescue: [say('rescued {{ ansible_failed_result.stderr }}')] },
    ]);
    expect(JSON.stringify(report)).not.to.include('42042');
  });

  it('is not that of an earlier run, and does not stay on the node', async () => {
    const steps = [{ shell: { cmd: 'false', creates: '/srv/a' }, register: 'r' }, say('{{ r.failed }}')];
    await test.run(steps);
    test.node.write('/srv/a', '');
    expect(printed(await test.apply(steps))).to.eql(['false']);
    await test.apply([{ command: 'echo hidden', register: 'r', no_log: true }]);
    expect(test.node.exec('ls /run/provision-results 2>/dev/null; true')).to.equal('');
  });

  it('is not waited for after an interrupt', async () => {
    const controller = new AbortController();
    const watch = setInterval(
      () => test.node.read('/srv/tried') === '' && setTimeout(() => controller.abort(), 200),
      100,
    );
    const step = { shell: 'touch /srv/tried; false', changed_when: false, retries: 1, delay: 3600 };
    const report = await test.run([step], { signal: controller.signal }).finally(() => clearInterval(watch));
    expect(errorsOf(report)).to.include('interrupted');
  });

  it('is not printed behind a step that has failed', async () => {
    expect(printed(await test.run([say('before'), { command: 'false' }, say('done')]))).to.eql(['before']);
  });
});

describeOnScratch('steps on several nodes', () => {
  const test = onScratchNodes(['one', 'two']);
  const all = (path) => Object.values(test.cluster.nodes).map((node) => node.read(path));

  it('read what another node has brought about, and the plan does not fail for it', async () => {
    const read = { command: 'cat /mnt/shared', register: 'r', ...READ_ONLY };
    for (const word of ['first', 'second']) {
      await test.apply([
        on('one', { shell: `echo ${word} >/mnt/shared` }),
        on('two', read, put('/srv/a', '{{ r.stdout }}')),
      ]);
      expect(all('/srv/a')).to.eql([undefined, word]);
    }
  });

  it('delegate nothing for a host that has failed', async () => {
    await test.run([on('one', { command: 'false' }, put('/srv/a', '', { delegate_to: 'two' }))], { maxFailures: 2 });
    expect(all('/srv/a')).to.eql([undefined, undefined]);
  });

  it('stop a host whose delegated step has failed', async () => {
    await test.run([on('one', { command: 'false', delegate_to: 'two' }, { command: 'touch /srv/a' })], {
      maxFailures: 2,
    });
    expect(all('/srv/a')).to.eql([undefined, undefined]);
  });

  it('stop all hosts when a step with run_once has failed', async () => {
    await test.run([{ command: 'false', run_once: true }, { command: 'touch /srv/a' }], { maxFailures: 1 });
    expect(all('/srv/a')).to.eql([undefined, undefined]);
  });

  it('fail in plain words for the result of a host that did not get so far', async () => {
    const report = await test.run(
      [
        on('one', { command: 'false' }, { command: 'true', register: 'r', ...READ_ONLY }),
        on('two', put('/srv/a', '{{ hostvars.one.r.stdout }}')),
      ],
      { maxFailures: 1 },
    );
    expect(report.nodes.map(({ error }) => Boolean(error))).to.eql([true, true]);
  });
});
