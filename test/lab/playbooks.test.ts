import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { changesOf, provision, provisionJson, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { mainPids, openRepository } from './support/nodes.ts';
import { awaitIdle } from './support/pause.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const one = bareInventory(lab, ['w-1']);
const on = async (script) => (await lab.exec('w-1', script, { reject: false })).stdout;
const apply = (flags, inventory = one, options?) => succeed(['apply', ...flags], inventory, options);
const refusal = async (flags) => (await provisionJson(['apply', ...flags], one)).nodes[0];
const file = (path, content, more = {}) => ({ file: { path, content }, ...more });

describe('playbooks', () => {
  before(() => lab.reset(['w-1']));

  describe('in order', () => {
    const steps = playbook([
      { package: 'haproxy' },
      {
        line: { path: '/etc/default/haproxy', regexp: '^#?EXTRAOPTS=', line: 'EXTRAOPTS="-L edited"' },
        notify: 'restart haproxy',
      },
      { 'wait-for': { command: 'pgrep -f "[L] edited"', timeout: 10 } },
    ]);

    it('install a package, edit the file it brought, and restart it, as the plan said', async () => {
      await openRepository(lab, ['w-1']);
      const { stdout } = await provision(['plan', ...steps], one);
      expect(stdout)
        .to.include('+ install haproxy [cannot be rolled back]')
        .and.include('/etc/default/haproxy (known after apply)');
      expect(changesOf(await apply(steps), 'w-1')).to.include.members([
        'update /etc/default/haproxy',
        'restart haproxy.service',
      ]);
      expect((await apply(steps)).changed).to.equal(false);
    });

    it('restart nothing for a step that was unknown, and turns out to be right', async () => {
      const conf = file('/etc/steady', 'x', { notify: 'restart backend' });
      await on('printf x >/etc/steady');
      const pids = await mainPids(lab, 'w-1', ['backend']);
      const flags = playbook([{ command: 'true' }, conf]);
      const [planned] = (await succeed(['plan', ...flags], one)).nodes;
      expect(planned.changes.map(({ summary }) => summary)).to.include.members(['always runs', 'known after apply']);
      expect(changesOf(await apply(flags), 'w-1')).to.eql(['run true']);
      expect(await mainPids(lab, 'w-1', ['backend'])).to.eql(pids);
    });

    it('refuse a missing file, unit or setting before anything changes [long]', async () => {
      const errors = [];
      for (const step of [
        { line: { path: '/etc/none', line: 'x' } },
        { service: { name: 'none', state: 'started' } },
        { sysctl: { name: 'net.none', value: 1 } },
        { assert: { command: 'false' } },
        { assert: { that: 'facts.cpus > 9999' } },
      ])
        errors.push((await refusal(playbook([step, file('/etc/never', 'x')]))).error);
      expect(errors.join('\n')).to.match(
        /does not exist\n.*no unit none\n.*no setting net.none\n.*failed: false\n.*cpus > 9999/,
      );
      expect(await on('ls /etc/never')).to.equal('');
    });
  });

  describe('with a service of their own', () => {
    const server = (command) =>
      playbook([
        {
          hosts: 'all',
          tasks: [
            file('/etc/systemd/system/own.service', `[Service]\nExecStart=${command}\n`, {
              notify: ['restart own', 'note'],
            }),
            { service: { name: 'own', state: 'started' } },
            { wait_for: { path: '/run/own', timeout: 2 } },
            { wait_for: { port: 80 } },
            { wait_for: { url: 'http://127.0.0.1/' } },
            { assert: { command: 'systemctl is-active own' } },
          ],
          handlers: [{ name: 'note', command: 'echo ran >>/run/notes' }],
        },
      ]);
    const good = server("sh -c 'touch /run/own; exec sleep infinity'");

    it('write the unit, start it and wait for it; and then do nothing', async () => {
      await apply(good);
      expect((await apply(good)).changed).to.equal(false);
      expect(await on('systemctl is-active own; cat /run/notes')).to.equal('active\nran');
    });

    it('bring back the old unit, running, when the new one fails its wait', async () => {
      const { status, error } = await refusal(server("sh -c 'rm /run/own; exec sleep infinity'"));
      expect({ status, error }).to.eql({ status: 'rolled-back', error: '"wait for /run/own" failed' });
      expect(await on('ls /run/own')).to.equal('/run/own');
    });

    it('bring it back when the new one does not start at all [long]', async () => {
      expect((await refusal(server('false'))).status).to.equal('rolled-back');
      expect(await on('systemctl is-active own')).to.equal('active');
    });

    it('restart it on every run when a step says so [long]', async () => {
      const pids = await mainPids(lab, 'w-1', ['own']);
      await apply(playbook([{ service: { name: 'own', state: 'restarted' } }]));
      expect(await mainPids(lab, 'w-1', ['own'])).not.to.eql(pids);
    });
  });

  it('write no file that its `validate` rejects', async () => {
    const sudoers = (rule) => playbook([file('/etc/sudoers.d/extra', rule, { validate: 'visudo -cf %s' })]);
    expect((await refusal(sudoers('not a rule\n'))).output).to.include('syntax error');
    expect(await on('ls /etc/sudoers.d')).not.to.include('extra');
    await apply(sudoers('nosudo ALL=NOPASSWD: /bin/true\n'));
    expect(await on('runuser -u nosudo -- sudo -n /bin/true && echo allowed')).to.equal('allowed');
  });

  it('show no secret, and keep it from other users', async () => {
    const inventory = { ...one, secretVars: { token: { env: 'TOKEN' }, unused: { env: 'UNSET' } } };
    const flags = playbook([
      file('/etc/token', 'token={{ token | b64encode }}\n'),
      file('/etc/plain', 'marker-typed\n', { sensitive: true }),
      { command: 'echo {{ token }} | rev; false' },
    ]);
    const env = { TOKEN: 'marker-new' };
    await on('echo marker-old >/etc/plain');
    for (const command of ['plan', 'apply', 'history']) {
      const { all } = await provision([command, ...(command === 'history' ? [] : flags)], inventory, { env });
      expect(all).not.to.match(/marker|rekram|bWFya2Vy|UNSET/);
    }
    await apply(playbook([file('/etc/token', '{{ token }}')]), inventory, { env });
    expect(await on('stat -c %a /etc/token; cat /etc/token')).to.equal('600\nmarker-new');
  });

  it('hide a diff whose file holds a sensitive line [long]', async () => {
    const line = (text, more = {}) => playbook([{ line: { path: '/etc/mixed', line: text, create: true }, ...more }]);
    await apply(line('marker', { sensitive: true }));
    expect((await provision(['plan', ...line('harmless')], one)).stdout)
      .to.include('content hidden')
      .and.not.include('marker');
  });

  it('warn of a handler without a unit, and of what a rollback leaves [long]', async () => {
    const { warnings } = await apply(playbook([file('/etc/typo', 'x', { notify: 'restart bakend' })]));
    expect(warnings[0].message).to.include('bakend.service, but there is no such unit');
    await apply(playbook([{ command: 'true' }]));
    expect((await succeed('rollback', one)).warnings[0].message).to.equal('"run true" cannot be rolled back');
  });

  it("leave a handler pending with --no-restart, and refuse a step's own restart [long]", async () => {
    const pids = await mainPids(lab, 'w-1', ['backend']);
    const flags = playbook([file('/etc/pending', 'x', { notify: 'restart backend' })]);
    await apply([...flags, '--no-restart']);
    const restart = playbook([{ service: { name: 'backend', state: 'restarted' } }]);
    expect((await refusal([...restart, '--no-restart'])).error).to.include('a step would restart backend');
    expect(await mainPids(lab, 'w-1', ['backend'])).to.eql(pids);
    expect(changesOf(await apply(flags), 'w-1')).to.eql(['restart backend.service']);
    expect(await mainPids(lab, 'w-1', ['backend'])).not.to.eql(pids);
  });

  it('apply a saved plan with its playbook, tags and variables [long]', async () => {
    const saved = join(scratchFolder(), 'plan.json');
    const flags = playbook([file('/etc/chosen', '{{ n + 1 }}', { tags: 'x' }), file('/etc/skipped', 'x')]);
    await succeed(['plan', ...flags, '--tags', 'x', '--var', 'n=1', '--out', saved], one);
    await apply(['--plan', saved]);
    expect(await on('cat /etc/chosen /etc/skipped')).to.equal('2');
  });

  it('save a step in a plan even while it is unknown whether it will run', async () => {
    const saved = join(scratchFolder(), 'plan.json');
    const [flag, path] = playbook([
      { command: { cmd: 'rm /run/flag', removes: '/run/flag' } },
      { command: { cmd: 'echo reviewed >/run/saved-step', unless: 'test -e /run/flag' } },
    ]);
    await lab.exec('w-1', 'touch /run/flag');
    await succeed(['plan', flag, path, '--out', saved], one);
    writeFileSync(path, readFileSync(path, 'utf8').replace('reviewed', 'swapped'));
    const { stopped } = await provisionJson(['apply', '--plan', saved], one);
    expect(stopped.message).to.include('the plan is out of date');
    expect(await on('cat /run/saved-step')).to.equal('');
  });

  it('fail on a guard that hangs, and leave the node free [long]', async () => {
    const steps = playbook([{ command: { cmd: 'true', unless: 'sleep 600' } }]);
    expect((await provisionJson(['apply', ...steps], one)).nodes[0].error).to.include('did not end within 30 s');
    await awaitIdle(lab, 'w-1');
  });

  it('remove a link without its target, and say that a full folder cannot come back [long]', async () => {
    await on('mkdir -p /srv/full/sub && echo x >/srv/target && ln -s /srv/target /srv/link');
    const report = await apply(
      playbook([{ file: { path: '{{ item }}', state: 'absent' }, loop: ['/srv/link', '/srv/full'] }]),
    );
    expect(report.nodes[0].changes.map(({ irreversible }) => irreversible)).to.eql([undefined, true]);
    expect(await on('ls -d /srv/link /srv/full /srv/target')).to.equal('/srv/target');
  });
});
