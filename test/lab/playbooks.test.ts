import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { mainPids, openRepository } from './support/nodes.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const one = bareInventory(lab, ['w-1']);
const two = bareInventory(lab, ['w-1', 'w-2']);
const on = async (script, name = 'w-1') => (await lab.exec(name, script, { reject: false })).stdout;
const apply = (flags, inventory = one, options?) => succeed(['apply', ...flags], inventory, options);
const refusal = async (flags) => (await provisionJson(['apply', ...flags], one)).nodes[0];
const file = (path, content, more = {}) => ({ file: { path, content }, ...more });

describe('playbooks', () => {
  before(() => lab.reset(['w-1', 'w-2']));

  it('need as many exchanges for a no-change run of 100 files as for one of 5', async () => {
    const { ServedShell } = await import('../../lib/remote/shell.ts');
    const library = await import('../../lib/index.ts');
    const inventory = library.loadInventory(inventoryFile(one));
    const exchangesFor = async (count) => {
      const [, path] = playbook(Array.from({ length: count }, (_, n) => file(`/etc/many/${n}`, `${n}\n`)));
      expect(await library.apply(inventory, { playbook: path })).to.include({ ok: true, changed: true });
      const run = Reflect.get(ServedShell.prototype, 'run');
      let exchanges = 0;
      ServedShell.prototype.run = function (...args) {
        exchanges++;
        return run.apply(this, args);
      };
      const report = await library
        .apply(inventory, { playbook: path })
        .finally(() => (ServedShell.prototype.run = run));
      expect(report).to.include({ ok: true, changed: false });
      return exchanges;
    };
    // The lock, the facts, and the state of all resources.
    expect([await exchangesFor(5), await exchangesFor(100)]).to.eql([3, 3]);
    expect(await on('ls /etc/many | wc -l')).to.equal('100');
  });

  describe('two of them on one node', () => {
    const line = (regexp, text) => ({ line: { path: '/etc/shared', regexp, line: text, create: true } });
    const folder = { directory: { path: '/srv/both', mode: '0700' } };
    const a = playbook([file('/etc/a', 'a'), line('^a=', 'a=1'), folder], { name: 'a.yaml' });
    const b = (...steps) => playbook(steps, { name: 'b.yaml' });

    it("leave each other's work alone, as does site.yaml, and deleting a step removes nothing", async () => {
      await apply(a);
      await apply(b(file('/etc/b', 'b'), line('^b=', 'b=1'), folder));
      await apply(b(file('/etc/c', 'c')));
      await apply([]);
      expect((await apply(a)).changed).to.equal(false);
      expect(await on('cat /etc/a /etc/b /etc/c /etc/shared')).to.equal('abca=1\nb=1');
    });

    const clashes = {
      'other content': file('/etc/a', 'b'),
      'a removal': { file: { path: '/etc/a', state: 'absent' } },
      'a line in its file': { line: { path: '/etc/a', line: 'x' } },
      'the file around its line': file('/etc/shared', ''),
      'another pattern for its line': line('^(a)=', 'a=2'),
      'another mode': { directory: { path: '/srv/both', mode: '0755' } },
    };
    for (const [title, step] of Object.entries(clashes)) {
      it(`are refused ${title}${title === 'other content' ? '' : ' [long]'}`, async () => {
        expect((await refusal(b(step))).error).to.include('playbook b.yaml would undo what playbook a.yaml did');
        expect((await succeed(['plan', ...a], one)).changed).to.equal(false);
      });
    }

    it('hand a file over with --adopt [long]', async () => {
      await apply([...b(file('/etc/a', 'b')), '--adopt']);
      expect((await refusal(a)).error).to.include('playbook a.yaml would undo what playbook b.yaml did to /etc/a');
    });
  });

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

    it('take one batch through the whole play before the next, and stop at a failure', async () => {
      const stamp = (word) => ({ command: `date +%s%N >/run/${word}` });
      const tasks = [stamp('first'), file('/etc/between', 'x'), stamp('last')];
      await apply(playbook([{ hosts: 'workers', serial: 1, tasks }]), two);
      expect(BigInt(await on('cat /run/first', 'w-2')) > BigInt(await on('cat /run/last'))).to.equal(true);
      const failing = playbook([{ hosts: 'workers', serial: '50%', tasks: [{ command: 'false' }] }]);
      expect(statusesOf(await provisionJson(['apply', ...failing], two))).to.eql({
        'w-1': 'rolled-back',
        'w-2': 'not-reached',
      });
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

  it("run a command's undo while the script that it needs is still there [long]", async () => {
    const script = file('/opt/setup.sh', 'echo "$1" >/etc/set-up');
    await apply(playbook([script, { command: { cmd: 'sh /opt/setup.sh on', undo: 'sh /opt/setup.sh off' } }]));
    await succeed('rollback', one);
    expect(await on('cat /etc/set-up /opt/setup.sh')).to.equal('off');
  });

  it('warn of a handler without a unit, and of what a rollback leaves [long]', async () => {
    const { warnings } = await apply(playbook([file('/etc/typo', 'x', { notify: 'restart bakend' })]));
    expect(warnings[0].message).to.include('bakend.service, but there is no such unit');
    await apply(playbook([{ command: 'true' }]));
    expect((await succeed('rollback', one)).warnings[0].message).to.equal('"run true" cannot be rolled back');
  });

  it("leave a handler owed with --no-restart, and refuse a step's own restart [long]", async () => {
    const pids = await mainPids(lab, 'w-1', ['backend']);
    const flags = playbook([file('/etc/owed', 'x', { notify: 'restart backend' })]);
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

  it('remove a link without its target, and say that a full folder cannot come back [long]', async () => {
    await on('mkdir -p /srv/full/sub && echo x >/srv/target && ln -s /srv/target /srv/link');
    const report = await apply(
      playbook([{ file: { path: '{{ item }}', state: 'absent' }, loop: ['/srv/link', '/srv/full'] }]),
    );
    expect(report.nodes[0].changes.map(({ irreversible }) => irreversible)).to.eql([undefined, true]);
    expect(await on('ls -d /srv/link /srv/full /srv/target')).to.equal('/srv/target');
  });

  describe('with a file of 100 MB [long]', () => {
    const source = join(scratchFolder(), 'large');
    const flags = playbook([{ file: { path: '/srv/large', src: source } }]);
    const write = () => {
      const content = Buffer.alloc(100 * 2 ** 20, randomBytes(65_537));
      writeFileSync(source, content);
      return `${createHash('sha256').update(content).digest('hex')}  -`;
    };
    // Reports the most memory that the program has held.
    const meter = join(
      scratchFolder({ 'meter.cjs': "process.on('exit', () => console.error(process.resourceUsage().maxRSS))" }),
      'meter.cjs',
    );
    const megabytesFor = async (args, inventory) => {
      const { stderr, exitCode, all } = await provision(args, inventory, {
        env: { NODE_OPTIONS: `--require ${meter}` },
      });
      expect(exitCode, all).to.equal(0);
      return Math.round(Number(stderr.split('\n').at(-1)) / 1024);
    };
    let digest, idle;

    it('stream it to two nodes, in less memory than one copy takes', async () => {
      digest = write();
      idle = await megabytesFor(['plan', ...flags], two);
      const busy = await megabytesFor(['apply', ...flags], two);
      console.log(`        peak memory: ${idle} MB for the plan, ${busy} MB for the upload`);
      expect(busy - idle).to.be.below(100);
      for (const name of ['w-1', 'w-2']) expect(await on('sha256sum </srv/large', name)).to.equal(digest);
    });

    it('compare, replace and roll it back without fetching it', async () => {
      expect((await apply(flags, two)).changed).to.equal(false);
      const next = write();
      await apply(flags, two);
      expect(await on('sha256sum </srv/large')).to.equal(next);
      expect((await megabytesFor(['rollback'], two)) - idle).to.be.below(30);
      expect(await on('sha256sum </srv/large')).to.equal(digest);
    });
  });

  it("run a user's TypeScript task, which gets drift repair and removal for nothing", async () => {
    const module = `import { defineTask, field, file, type Task } from 'provision';
export default defineTask({
  name: 'banners', summary: 'Banners', sections: { banners: field.list(field.text()) },
  read: ({ sections }): string[] | undefined => sections.banners,
  describe: ({ settings, node, vars }) => ({
    resources: settings.map((name) => file({ path: '/etc/' + name, content: vars.word + ' ' + node.name })),
  }),
});`;
    const withBanners = (banners) =>
      inventoryFile({ ...one, tasks: ['banners.ts'], banners, vars: { word: 'hi' } }, { 'banners.ts': module });
    await succeed('task banners', withBanners(['one', 'two']));
    expect(await on('cat /etc/one')).to.equal('hi w-1');
    const report = await apply(playbook([{ task: 'banners', vars: { word: 'ho' } }]), withBanners(['one']));
    expect(changesOf(report, 'w-1')).to.eql(['remove /etc/two', 'update /etc/one']);
    expect(await on('cat /etc/one /etc/two')).to.equal('ho w-1');
  });
});

describe('the built library [long]', () => {
  it('plans, asks and applies a task that a program has defined', async () => {
    const { apply: converge, defineTask, directory, loadInventory, plan } = await import('provision');
    const task = defineTask({
      name: 'inline',
      summary: '',
      describe: () => ({ resources: [directory({ path: '/srv/inline' })] }),
    });
    const inventory = loadInventory(inventoryFile(one));
    expect(changesOf(await plan(inventory, { tasks: [task] }), 'w-1')).to.eql(['create /srv/inline']);
    expect(await converge(inventory, { tasks: [task], approve: () => false })).to.include({ changed: false });
    expect(await converge(inventory, { tasks: [task] })).to.include({ ok: true, changed: true });
    expect(await on('ls -d /srv/inline')).to.equal('/srv/inline');
  });
});

describe('exec and facts', () => {
  it('group equal outputs, and pass arguments as they were typed', async () => {
    const { stdout, exitCode } = await provision(
      ['exec', '--hosts', 'workers', '--', 'printf', '%s\\n', '$HOME; a'],
      two,
    );
    expect({ stdout, exitCode }).to.eql({ stdout: 'w-1, w-2\n  $HOME; a', exitCode: 0 });
  });

  it('run one word as a script, as root, and fail when it does', async () => {
    const { stdout, exitCode } = await provision(
      ['exec', '--json', '--', 'id -u; hostname >&2; [ $(hostname) = w-1 ]'],
      two,
    );
    expect(exitCode).to.equal(1);
    expect(JSON.parse(stdout).nodes).to.eql([
      { name: 'w-1', exitCode: 0, stdout: '0\n', stderr: 'w-1' },
      { name: 'w-2', exitCode: 1, stdout: '0\n', stderr: 'w-2' },
    ]);
  });

  it('end a command at its timeout [long]', async () => {
    expect((await provision('exec --timeout 1s -- sleep 30', one)).stdout).to.equal('w-1 (ended after 1 s)');
  });

  it('show what templates see', async () => {
    const [{ facts }] = (await succeed('facts', one)).nodes;
    expect(facts).to.include({ hostname: 'w-1', package_manager: 'apt', kernel: await on('uname -r') });
    expect(facts.os).to.include({ id: 'debian', family: 'debian', version: String(lab.debian) });
    expect(facts.addresses).to.include('192.0.2.16');
  });
});
