import { expect } from 'chai';
import { filesAt } from '../../compatibility/support/nodes.ts';
import { provision, succeed } from '../../support/cli.ts';
import { startVm } from '../harness/vm/index.ts';
import { pauseAt } from '../support/pause.ts';
import { playbook } from '../support/playbooks.ts';
import { alone, lab, on, WORKER } from './support.ts';

const WATCHED = ['/opt', '/etc/{ssl/certs,systemd/system,provision}', '/usr/local/share/ca-certificates'];
// These are written by programs, and not by provision.
const DERIVED = /^\/etc\/ssl\/certs\/|^\/opt\/app\/built$/;
const PLAYBOOK = playbook([
  {
    hosts: 'all',
    tasks: [
      'proxy',
      'ca-cert',
      { file: { path: '/opt/app/one', content: '{{ edition }}' }, notify: 'build' },
      { file: { path: '/opt/app/two', content: '{{ edition * 5000 }}' }, notify: 'build' },
      { service: { name: 'containerd', enabled: "{{ edition == 'b' }}" } },
    ],
    handlers: [{ name: 'build', shell: 'cat /opt/app/one /opt/app/two >/opt/app/built' }],
  },
]);
const EDITIONS = { a: lab.caFile, b: lab.mirrorCaFile };

const command = (edition) => [
  ['apply', ...PLAYBOOK, '--var', `edition=${edition}`],
  alone({
    caCertificates: [EDITIONS[edition]],
    proxy: { https: lab.proxyUrl, scope: 'runtime', noProxy: [`.${edition}.test`] },
  }),
];
const apply = (edition) => succeed(...command(edition));
const files = () => filesAt(lab, WORKER, WATCHED);

async function cutPower() {
  await lab.powerOff(WORKER);
  await lab.powerOn(WORKER);
}

export function describePowerCuts() {
  const uninterrupted = {};
  let [current, next] = ['b', 'a'];
  before(async () => {
    await startVm(WORKER);
    for (const edition of ['a', 'b']) {
      await apply(edition);
      uninterrupted[edition] = await files();
    }
    await on('sync');
  });
  afterEach(() => ([current, next] = [next, current]));

  it('right after an apply, all of it is on the disk, and what nobody flushed is not', async () => {
    await apply(next);
    await on('echo unflushed >/var/control');
    await cutPower();
    expect(await on('cat /var/control 2>/dev/null || true')).to.equal('');
    expect(await files()).to.eql(uninterrupted[next]);
    expect((await succeed('history', alone())).runs[0].nodes[0].outcome).to.equal('committed');
    expect((await apply(next)).changed).to.equal(false);
  });

  for (const [moment, pattern] of [
    ['between two files', '^mv .*/opt/app/two$'],
    ['before a new file is flushed', '^sync .*/usr/local/share/ca-certificates/.*draft$'],
    ['after the trust store was rebuilt', '^sync --file-system'],
  ]) {
    it(`${moment}, each file is whole, and one more apply finishes the work`, async () => {
      const pause = await pauseAt(lab, WORKER, pattern);
      await on('sync');
      const run = provision(...command(next));
      const step = await pause.reached(run);
      await lab.powerOff(WORKER);
      run.kill('SIGKILL');
      await lab.powerOn(WORKER);
      expect(step, (await run).all).to.not.equal(undefined);

      const found = Object.entries(await files()).filter(
        ([path]) => !DERIVED.test(path) && !path.includes('.provision-draft'),
      );
      for (const [path, file] of found) expect(file, path).to.be.oneOf([uninterrupted.a[path], uninterrupted.b[path]]);
      await apply(next);
      expect(await files()).to.eql(uninterrupted[next]);
    });
  }
}
