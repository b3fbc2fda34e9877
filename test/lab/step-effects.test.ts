// What steps do to a node, as dpkg, apt, systemd and another user see it.
import { expect } from 'chai';
import { changesOf, provision, provisionJson, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const NODE = 'lb-1';
const inventory = bareInventory(lab, [NODE], { secretVars: { token: { env: 'TOKEN' } } });
const options = { env: { TOKEN: 'marker-secret' } };
const on = async (script) => (await lab.exec(NODE, script, { reject: false })).stdout;
let count = 0;
const book = (steps, name = `${++count}.yaml`) => playbook(steps, { name, files: { 't.j2': 'key={{ token }}\n' } });
const apply = (flags) => succeed(['apply', ...flags], inventory, options);
const refusal = async (steps) => (await provisionJson(['apply', ...book(steps)], inventory, options)).nodes[0];
const rollBack = () => succeed('rollback', inventory);
const absent = (name) => ({ package: { name, state: 'absent' } });
const installed = (...names) =>
  on(`dpkg-query -W -f '\${Package} \${Status}\\n' ${names.join(' ')} | awk '$4 == "installed" { print $1 }' | xargs`);
const unit = (name, install, body = '[Service]\nExecStart=sleep infinity') =>
  `cat >/etc/systemd/system/${name} <<END\n${body}\n[Install]\n${install}\nEND\n`;

/** Applies, and expects that no plan follows. */
async function converge(steps, name?) {
  const flags = book(steps, name);
  const report = await apply(flags);
  expect(changesOf(await succeed(['plan', ...flags], inventory, options), NODE)).to.eql([]);
  return report;
}

const REPOSITORY = `
mkdir /srv/debs && cd /srv/debs
build() {
  mkdir -p "$1/DEBIAN"
  printf 'Package: %s\\nVersion: 1\\nArchitecture: all\\nMaintainer: lab\\nDescription: lab\\n%b' "$1" "\${2:+$2\\n}" >"$1/DEBIAN/control"
  dpkg-deb --build "$1" "$1.deb" >/dev/null
  cat "$1/DEBIAN/control"
  printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' "$1.deb" "$(stat -c %s "$1.deb")" "$(sha256sum <"$1.deb" | cut -c-64)"
}
{
  build only 'Provides: single, real'; build real
  build left 'Provides: either'; build right 'Provides: either'
  build app 'Depends: helper | spare'; build helper; build spare; build loose
} >Packages
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
`;

describe('the effect of steps', () => {
  before(async () => {
    await lab.reset([NODE]);
    await lab.exec(NODE, REPOSITORY);
  });

  describe('on packages', () => {
    it('a virtual name is installed once, and a real one even beside its provider', async () => {
      await converge([{ package: 'single' }]);
      expect(await installed('only', 'real')).to.equal('only');
      expect(changesOf(await succeed(['plan', ...book([{ package: 'real' }])], inventory), NODE)).to.eql([
        'install real',
      ]);
    });

    it('one of several providers must be named, and none is removed by the virtual name [long]', async () => {
      expect((await refusal([{ package: { name: ['loose', 'either'] } }])).output).to.include('provide it: left right');
      expect(await installed('left', 'right', 'loose')).to.equal('');
      await converge([{ package: { name: ['either', 'right'] } }]);
      const { changed, warnings } = await apply(book([absent('either')]));
      expect([changed, await installed('left', 'right')]).to.eql([false, 'right']);
      expect(warnings[0].message).to.match(/either is a virtual package.*right/);
    });

    it('one that an earlier install pulls in is not reported absent', async () => {
      const { status, output } = await refusal([{ package: 'app' }, absent('helper')]);
      expect(status).to.equal('rolled-back');
      expect(output).to.include('app depends on helper');
    });

    it('one that a command installs or removes is looked at again [long]', async () => {
      const once = (cmd) => ({ command: { cmd: `${cmd} && touch /run/${count}`, creates: `/run/${count}` } });
      await converge([once('dpkg -i /srv/debs/spare.deb'), absent('spare')]);
      expect(await installed('spare')).to.equal('');
      await converge([{ package: 'loose' }, once('dpkg -r loose'), { package: 'loose' }]);
      expect(await installed('loose')).to.equal('loose');
    });

    it('a damaged database is an error [long]', async () => {
      await on('cp /var/lib/dpkg/status /run/status; echo "no field" >>/var/lib/dpkg/status');
      const { error } = await refusal([absent('bash')]);
      await on('cp /run/status /var/lib/dpkg/status');
      expect(error).to.include('package database cannot be read');
    });
  });

  describe('on units', () => {
    const BOOT = 'WantedBy=multi-user.target';

    it('enabling follows Also= and Alias=, and a rollback takes back just that', async () => {
      const socket = (name) => unit(`${name}.socket`, 'WantedBy=sockets.target', `[Socket]\nListenStream=/run/${name}`);
      await on(`${unit('app.service', 'Also=app.socket')}${unit('two.service', `${BOOT}\nAlias=second.service\nAlso=two.socket`)}
        ${socket('app')}${socket('two')}systemctl enable two.socket`);
      const states = () =>
        on(
          'for unit in app.socket two two.socket second; do systemctl is-enabled $unit; done | grep -v not-found | xargs',
        );
      await converge(['app', 'two'].map((name) => ({ service: { name, enabled: true } })));
      expect(await states()).to.equal('enabled enabled enabled alias');
      await rollBack();
      expect(await states()).to.equal('disabled disabled enabled');
    });

    it('one that an earlier step starts, or gives an install section, is looked at again [long]', async () => {
      const body = '[Unit]\nWants=tail.service\n[Service]\nExecStart=sleep infinity';
      await on(`${unit('head.service', '', body)}${unit('tail.service', '')}`);
      await converge([
        { line: { path: '/etc/systemd/system/head.service', line: BOOT } },
        { service: { name: 'head', state: 'started', enabled: true } },
        { service: { name: 'tail', state: 'stopped' } },
      ]);
      expect(await on('systemctl is-enabled head; systemctl is-active head tail')).to.equal(
        'enabled\nactive\ninactive',
      );
    });

    it('a masked one is refused, and one enabled until the reboot is enabled for good [long]', async () => {
      await on(`${unit('brief.service', BOOT)}systemctl enable --runtime brief; systemctl mask hidden`);
      expect((await refusal([{ service: { name: 'hidden', enabled: true } }])).error).to.include('is masked by');
      await converge([{ service: { name: 'brief', enabled: true } }]);
      expect(await on('systemctl is-enabled brief')).to.equal('enabled');
      await rollBack();
      expect(await on('systemctl is-enabled brief')).to.equal('enabled-runtime');
    });

    it('an init script is enabled and disabled too [long]', async () => {
      // The lab's nodes do without init scripts, to be faster.
      await on(`rm /etc/systemd/system-generators/systemd-sysv-generator
        cd /lib/systemd && { [ ! -e systemd-sysv-install.real ] || mv systemd-sysv-install.real systemd-sysv-install; }`);
      const header = [
        '### BEGIN INIT INFO',
        '# Provides: old',
        '# Default-Start: 2 3 4 5',
        '# Default-Stop: 0 1 6',
        '### END INIT INFO',
      ];
      await on(
        `printf '#!/bin/sh\\n${header.join('\\n')}\\n' >/etc/init.d/old; chmod +x /etc/init.d/old; update-rc.d old defaults; systemctl daemon-reload`,
      );
      await converge([{ service: { name: 'old', enabled: false } }]);
      expect(await on('systemctl is-enabled old')).to.equal('disabled');
      await rollBack();
      expect(await on('systemctl is-enabled old')).to.equal('enabled');
    });
  });

  describe('on files', () => {
    it('a path with a wildcard guards a command [long]', async () => {
      await converge([
        { command: { cmd: 'mkdir -p "/opt/my app-1.2/bin"; touch /opt/a.old', creates: '/opt/my app-*/bin' } },
        { command: { cmd: 'rm /opt/*.old', removes: '/opt/*.old' } },
      ]);
      expect(await on('ls /opt/a.old; ls "/opt/my app-1.2"')).to.equal('bin');
    });

    it('one that a handler, a link or a guarded command changes is looked at again [long]', async () => {
      await on('mkdir /srv/v1 /srv/v2; ln -s v1 /srv/now; printf x | tee /srv/v1/conf /srv/kept');
      const file = (path) => ({ file: { path, content: 'x' } });
      const handlers = [{ name: 'spoil', command: 'echo y >/srv/kept' }];
      await converge(
        [{ hosts: 'all', handlers, tasks: [{ ...file('/srv/cause'), notify: 'spoil' }, file('/srv/kept')] }],
        'a.yaml',
      );
      await converge([{ link: { path: '/srv/now', src: 'v2' } }, file('/srv/now/conf')]);
      await converge(
        [
          file('/srv/flag'),
          { command: { cmd: 'rm /srv/kept; touch /srv/done', unless: '[ ! -e /srv/flag ] || [ -e /srv/done ]' } },
          file('/srv/kept'),
        ],
        'a.yaml',
      );
      expect(await on('cat /srv/kept /srv/v2/conf')).to.equal('xx');
    });

    const WRITERS = {
      line: (path, more) => ({ line: { path, line: 'key={{ token }}', ...more } }),
      block: (path, more) => ({ block: { path, content: 'key={{ token }}', ...more } }),
      file: (path, more) => ({ file: { path, content: 'key={{ token }}', ...more } }),
      template: (path, more) => ({ template: { path, src: 't.j2', ...more } }),
    };
    const paths = Object.keys(WRITERS).map((kind) => `/etc/open-${kind}`);
    const seenByOthers = () => on(`runuser -u nosudo -- cat ${paths.join(' ')} | xargs`);

    it('a secret is kept out of a file that others can read, until a mode closes it', async () => {
      await on(`echo old | tee ${paths.join(' ')}`);
      const { error, remedy } = await refusal([WRITERS.line(paths[0], {})]);
      expect(`${error} ${remedy}`).to.match(/would put a secret into \/etc\/open-line.*Give the step a mode/);
      await converge(Object.values(WRITERS).map((step, index) => step(paths[index], { mode: '0600' })));
      expect([await seenByOthers(), await on(`grep -l marker-secret ${paths.join(' ')} | wc -l`)]).to.eql(['', '4']);
      await rollBack();
      expect(await seenByOthers()).to.equal('old old old old');
    });

    it('a file that holds the secret in the open already is closed, and opened by a rollback [long]', async () => {
      const steps = (more) => [WRITERS.line(paths[0], more), WRITERS.block(paths[1], more)];
      await converge(steps({ mode: '0644' }), 'open.yaml');
      const { all } = await provision(['plan', ...book(steps({}), 'open.yaml')], inventory, options);
      expect(all).to.include('has a secret in /etc/open-line').and.not.include('marker-secret');
      await converge(steps({ mode: '0640' }), 'open.yaml');
      expect(await seenByOthers()).to.equal('old old');
      await rollBack();
      expect(await on(`stat -c %a ${paths[0]} ${paths[1]}`)).to.equal('644\n644');
    });

    it('a secret may follow a step that closes or creates its file [long]', async () => {
      await on('echo old >/etc/closed');
      await converge([
        { file: { path: '/etc/closed', mode: '0600' } },
        WRITERS.line('/etc/closed', {}),
        { line: { path: '/etc/made', line: 'plain', create: true } },
        WRITERS.line('/etc/made', { create: true }),
      ]);
      expect(await on('stat -c %a /etc/closed /etc/made; grep -c marker-secret /etc/closed')).to.equal('600\n600\n1');
    });
  });

  describe('on kernel settings', () => {
    const KEYS = ['net.ipv4.tcp_syn_retries', 'net.ipv4.ip_forward'];
    const steps = KEYS.map((name) => ({ sysctl: { name, value: 1 } }));
    const values = () => on(`sysctl -n ${KEYS.join(' ')} | xargs`);

    it('they hold against files that came later, as systemd reads them at boot', async () => {
      await apply(book(steps, 'kernel.yaml'));
      await on(`echo ${KEYS[0]}=4 >>/etc/sysctl.conf; ln -sf ../sysctl.conf /etc/sysctl.d/99-sysctl.conf
        echo '-net/ipv4/conf/*/forwarding = 0' >/usr/lib/sysctl.d/95-vendor.conf; systemctl restart systemd-sysctl`);
      expect(await values()).to.equal('4 0');
      expect(JSON.stringify(await converge(steps, 'kernel.yaml'))).to.include('overrides /etc/sysctl.conf');
      await on(`sysctl ${KEYS[0]}=6 ${KEYS[1]}=0; systemctl restart systemd-sysctl`);
      expect(await values()).to.equal('1 1');
    });

    it('they hold across a reboot [long]', async () => {
      await on(`echo ${KEYS[0]}=5 >/etc/sysctl.d/zz-last.conf`);
      await apply(book(steps, 'kernel.yaml'));
      await on(`sysctl ${KEYS[0]}=6 ${KEYS[1]}=0`);
      await lab.powerOff(NODE);
      await lab.powerOn(NODE);
      expect(await values()).to.equal('1 1');
    });
  });

  it('exec shows where it cuts an output [long]', async () => {
    const command = ['--', 'yes 0123456789012345678901234567890123456789 | head -c 9000000 && exit 3'];
    const { nodes } = JSON.parse((await provision(['exec', '--json', ...command], inventory)).stdout);
    expect(nodes[0]).to.deep.include({ exitCode: 3, truncated: { stdout: 611_392, stderr: 0 } });
    expect((await provision(['exec', ...command], inventory)).stdout.slice(-100)).to.include(
      'truncated at 8 MB: 611392 more bytes',
    );
  });
});
