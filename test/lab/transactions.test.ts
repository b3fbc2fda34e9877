import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory, waitFor } from './harness/index.ts';
import { awaitIdle, pauseAt } from './support/pause.ts';
import { playbook } from './support/playbooks.ts';

const lab = attachLab();
const base = labInventory(lab);

/** A node with no role and no containerd, so that runs are quick. */
function withProxy(proxy, more = {}) {
  return {
    cluster: base.cluster,
    ssh: base.ssh,
    nodes: [{ name: 'lb-1', address: '192.0.2.11' }],
    proxy: { ...base.proxy, ...proxy },
    ...more,
  };
}
const etc = () => Object.entries(lab.snapshot('lb-1')).filter(([path]) => path.startsWith('/etc/'));
const onNode = async (script) => (await lab.exec('lb-1', script)).stdout;

describe('transactions', () => {
  before(async () => {
    await lab.reset(['lb-1']);
    await succeed('apply', withProxy({}));
  });

  it("tells a second run who holds the lock, and frees a dead run's", async () => {
    const pause = await pauseAt(lab, 'lb-1', '^systemd-run');
    const first = provision('apply --hosts lb-1', withProxy({ noProxy: 'first.test' }));
    await pause.reached(first);
    const second = await provisionJson('apply', withProxy({ noProxy: 'second.test' }));
    expect(second.nodes[0].error).to.match(
      /^another run holds its lock: \S+@\S+ \(provision apply --hosts lb-1\), since \d{4}-.* UTC$/,
    );
    expect((await succeed('plan', withProxy({}))).changed).to.equal(false);
    first.kill('SIGKILL');
    await pause.resume();
    await awaitIdle(lab, 'lb-1');
    expect(statusesOf(await succeed('apply', withProxy({ noProxy: 'first.test' })))).to.eql({ 'lb-1': 'unchanged' });
  });

  it('gives up a silent link at both ends, and frees the lock [long]', async () => {
    const inventory = withProxy({ noProxy: 'silent.test' });
    const pause = await pauseAt(lab, 'lb-1', '^mv.*/etc/provision/proxy.env');
    const run = provisionJson('apply', inventory);
    await pause.reached(run);
    await lab.cutLink('lb-1');
    await pause.resume();
    expect(await run).to.include({ exitCode: 1 });
    await awaitIdle(lab, 'lb-1', 90_000);
    await lab.restoreLink('lb-1');
    expect(statusesOf(await succeed('apply', inventory))).to.eql({ 'lb-1': 'unchanged' });
  });

  it('names a full /run, where the lock could not expire', async () => {
    await lab.exec('lb-1', 'touch /run/provision.lease && mount --bind /dev/full /run/provision.lease');
    const { nodes } = await provisionJson('apply', withProxy({})).finally(() =>
      lab.exec('lb-1', 'umount /run/provision.lease'),
    );
    expect(nodes[0].error).to.include('/run/provision.lease cannot be written');
  });

  it('undoes itself with nobody watching', async () => {
    const before = etc();
    const pause = await pauseAt(lab, 'lb-1', '^mv.*/etc/provision/proxy.env');
    const run = provision('apply', withProxy({ noProxy: 'doomed.test' }));
    await pause.reached(run);
    run.kill('SIGKILL');
    await onNode('mount --bind -o ro /etc/apt /etc/apt');
    await pause.resume();
    await awaitIdle(lab, 'lb-1');
    await onNode('umount /etc/apt');
    expect(etc()).to.eql(before);
    expect((await succeed('history', withProxy({}))).runs[0].nodes[0].outcome).to.equal('rolled-back');
  });

  it('undoes itself when its unit is stopped, as at a shutdown', async () => {
    const before = etc();
    const steps = [{ file: { path: '/etc/half-way', content: 'new' } }, { command: 'touch /run/begun; sleep 600' }];
    const run = provisionJson(['apply', ...playbook(steps)], withProxy({}));
    await waitFor('the step', () => lab.exec('lb-1', '[ -e /run/begun ]'));
    await onNode('systemctl stop provision-transaction');
    expect((await run).nodes[0]).to.include({
      status: 'rolled-back',
      error: 'its transaction was stopped by a signal, as at a shutdown',
    });
    expect(etc()).to.eql(before);
  });

  it('does not overwrite a file that was edited after the plan', async () => {
    const pause = await pauseAt(lab, 'lb-1', '^systemd-run');
    const run = provisionJson('apply', withProxy({ noProxy: 'late.test' }));
    await pause.reached(run);
    await onNode('echo EDITOR=vi >>/etc/environment');
    const before = etc();
    await pause.resume();
    expect((await run).nodes[0]).to.include({
      status: 'failed',
      error: '/etc/environment was edited after the plan was made',
    });
    expect(etc()).to.eql(before);
  });

  for (const [what, { setUp, tearDown, error, remedy }] of Object.entries({
    'a read-only target': {
      setUp: 'mount --bind -o ro /etc/profile.d /etc/profile.d',
      tearDown: 'umount /etc/profile.d',
      error: 'writing /etc/profile.d/provision-proxy.sh failed',
      remedy: 'read-only',
    },
    'a full disk under a target': {
      setUp: fill('/etc/profile.d'),
      tearDown: 'umount /etc/profile.d',
      error: 'writing /etc/profile.d/provision-proxy.sh failed',
      remedy: 'The disk is full',
    },
    'a full disk under its state': {
      setUp: fill('/var/lib/provision'),
      tearDown: 'umount /var/lib/provision',
      error: 'staging files in /var/lib/provision failed',
      remedy: 'The disk is full',
    },
  })) {
    it(`names ${what} with the remedy, and loses nothing`, async () => {
      await onNode(setUp);
      const contents = () =>
        onNode(
          'cat /etc/profile.d/*.sh /etc/environment /etc/provision/* /var/lib/provision/state.json; ls -A /etc/profile.d',
        );
      const before = await contents();
      const [node] = (await provisionJson('apply', withProxy({ noProxy: 'no-room.test' }))).nodes;
      const after = await contents();
      await onNode(tearDown);
      expect(node.error).to.equal(error);
      expect(node.remedy).to.include(remedy);
      expect(after).to.equal(before);
    });
  }

  it("refuses another cluster's inventory, in every command that connects", async () => {
    const staging = withProxy({}, { cluster: { ...base.cluster, name: 'staging' } });
    for (const command of ['apply', 'plan', 'status', 'check', 'facts', 'history', 'rollback']) {
      const { exitCode, nodes } = await provisionJson(command, staging);
      expect([exitCode, nodes[0].error], command).to.eql([1, 'it belongs to the cluster "lab", not to "staging"']);
    }
    expect((await provision('exec -- touch /run/trespass', staging)).exitCode).to.equal(1);
    await onNode('[ ! -e /run/trespass ]');
  });

  it('waits for a held apt lock [long]', async () => {
    await lab.reset(['lb-1']);
    const inventory = withProxy(
      {},
      { caCertificates: [lab.caFile], nodes: base.nodes.filter(({ name }) => name !== 'lb-2') },
    );
    await succeed('task proxy ca-cert --hosts lb-1', inventory);
    // Two apt commands that sit on the two locks until their hooks end.
    const hold = (verb, hook) =>
      `systemd-run --quiet --unit=hold-${verb.split(' ')[0]} apt-get -y -o '${hook}::=touch /run/${hook}; sleep 100' ${verb}`;
    await onNode(`apt-get -qq update && ${hold('install socat', 'DPkg::Pre-Invoke')}`);
    await waitFor('the install lock', () => onNode('ls /run/DPkg*'));
    await onNode(hold('update', 'APT::Update::Pre-Invoke'));
    await waitFor('the update lock', () => onNode('ls /run/APT*'));
    const run = succeed('task haproxy --hosts lb-1', inventory);
    await waitFor('a retry of the update', () => onNode('pgrep -fx "sleep 2"'));
    await onNode('systemctl stop hold-update');
    await waitFor('the install to wait', () => onNode('pgrep -f "^apt-get.*Lock::Timeout"'));
    await onNode('systemctl stop hold-install');
    expect(changesOf(await run, 'lb-1')).to.include('start haproxy');
  });
});

describe('plan files', () => {
  const file = `${scratchFolder()}/reviewed.json`;
  const inventory = withProxy({ noProxy: 'reviewed.test' });
  before(() => lab.reset(['lb-1']));

  it('do what was reviewed, once', async () => {
    const plan = await succeed(`plan --out ${file}`, inventory);
    expect(changesOf(await succeed(`apply --plan ${file}`, inventory), 'lb-1')).to.eql(changesOf(plan, 'lb-1'));
    expect(await provisionJson(`apply --plan ${file}`, inventory)).to.include({ exitCode: 1, changed: false });
  });

  it('are refused when the inventory or the node has changed since', async () => {
    const next = withProxy({ noProxy: 'next.test' });
    await succeed(`plan --out ${file}`, next);
    const before = etc();
    expect((await provisionJson(`apply --plan ${file}`, withProxy({ noProxy: 'other.test' }))).nodes[0].error).to.match(
      /^the inventory/,
    );
    expect(etc()).to.eql(before);
    await onNode('echo "# by hand" >>/etc/sudoers.d/provision-proxy');
    expect((await provisionJson(`apply --plan ${file}`, next)).nodes[0].error).to.match(/^the node/);
    expect(await onNode('cat /etc/provision/proxy.env')).to.include('reviewed.test');
  });

  it('hold other digests each time', async () => {
    const digests = async () =>
      (await succeed(`plan --out ${file}`, withProxy({}))) && JSON.parse(readFileSync(file, 'utf8')).seals['lb-1'];
    const [first, second] = [await digests(), await digests()];
    expect(Object.values(first).filter((digest) => Object.values(second).includes(digest))).to.eql([]);
  });
});

describe('odd text', () => {
  it('stays text in files, commands and on screen', async () => {
    await lab.reset(['lb-1']);
    const odd = `a'b"c $(touch owned) \`touch owned\` \x1b[2J\nline`;
    // A proxy login with a control character is refused, since curl would ignore that proxy.
    const login = odd.replaceAll(/\p{Cc}/gu, '');
    const folder = scratchFolder();
    await execa(
      'openssl',
      [
        'req',
        '-x509',
        '-newkey',
        'ed25519',
        '-nodes',
        '-subj',
        `/CN=${odd}`,
        '-days',
        '90',
        '-keyout',
        'key',
        '-out',
        odd,
      ],
      { cwd: folder },
    );
    await lab.exec('lb-1', 'cat >/etc/environment', { input: `# ${odd}\n` });
    const inventory = withProxy(
      { username: login, password: `secret ${login}` },
      { caCertificates: [`${folder}/${odd}`] },
    );
    inventory.nodes[0].labels = { note: odd };
    const selection = ['--hosts', `note=a'b"c $(touch owned)*\x1b*\nline`];
    const screens = [];
    for (const command of ['plan', 'apply', 'status', 'history']) {
      const { all, exitCode } = await provision([command, ...selection], inventory);
      expect(exitCode, all).to.equal(0);
      screens.push(all);
    }
    expect(screens.join()).to.include('$(touch owned) `touch owned` \\x1b[2J').and.not.include('\x1b');
    expect(await onNode('cat /etc/environment')).to.include(`# ${odd}\n# BEGIN`);
    expect(decodeURIComponent(await onNode('. /etc/provision/proxy.env; echo "$http_proxy"'))).to.equal(
      `http://${login}:secret ${login}@192.0.2.2:3128`,
    );
    expect(await onNode('find / -xdev -name owned')).to.equal('');
  });
});

/** Moves a folder's files to a small file system, and fills that. */
function fill(folder) {
  return `cp -a ${folder} /run/saved && mount -t tmpfs -o size=2m full ${folder} && cp -a /run/saved/. ${folder} && rm -r /run/saved; cat /dev/zero >${folder}/filler; true`;
}
