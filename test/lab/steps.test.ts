import { expect } from 'chai';
import { provisionJson, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { openRepository } from './support/nodes.ts';
import { bareInventory, playbook, standInForModprobe } from './support/playbooks.ts';

const lab = attachLab();
const NODE = 'lb-1';
const inventory = bareInventory(lab, [NODE]);
const files = { 'templates/motd.j2': '{% for role in node.roles %}\n{{ role }} {{ facts.hostname }}\n{% endfor %}\n' };
const show = (path) => `stat -c '%a %U' ${path} && cat ${path}`;
const absent = (step) =>
  Object.fromEntries(Object.entries(step).map(([kind, keys]) => [kind, { ...keys, state: 'absent' }]));

// `look` prints how the node is: `before` the step, `after` it, and `gone` once its state is absent.
const ROWS = [
  {
    title: 'a new file',
    step: { file: { path: '/etc/new/a.conf', content: 'a\n', mode: '0640', owner: 'ops' } },
    look: show('/etc/new/a.conf'),
    after: '640 ops\na',
    drift: 'chmod 666 /etc/new/a.conf',
  },
  {
    title: 'a file that was there',
    setUp: 'echo old >/etc/old.conf; chmod 600 /etc/old.conf; chown ops /etc/old.conf',
    step: { copy: { dest: '/etc/old.conf', content: 'new\n' } },
    look: show('/etc/old.conf'),
    before: '600 ops\nold',
    after: '600 ops\nnew',
    drift: 'echo edited >/etc/old.conf',
  },
  {
    title: "a file's attributes",
    setUp: 'echo kept >/etc/kept.conf',
    step: { file: { path: '/etc/kept.conf', mode: '600', owner: '1001' } },
    look: show('/etc/kept.conf'),
    before: '644 root\nkept',
    after: '600 ops\nkept',
    drift: 'chown root /etc/kept.conf',
  },
  {
    title: 'a directory',
    step: { directory: { path: '/srv/deep/data', mode: '0750', group: 'ops' } },
    look: "stat -c '%a %G' /srv/deep/data || ls -d /srv/deep",
    after: '750 ops',
    gone: '/srv/deep',
    drift: 'chmod 2777 /srv/deep/data',
  },
  {
    title: 'a link',
    step: { link: { path: '/etc/pointer', src: '/etc/hostname' } },
    look: 'readlink /etc/pointer',
    after: '/etc/hostname',
    drift: 'ln -sfT /etc/hosts /etc/pointer',
  },
  {
    title: 'a template',
    step: { template: { src: 'motd.j2', dest: '/etc/greeting' } },
    look: 'cat /etc/greeting',
    after: `balancer ${NODE}`,
    drift: 'rm /etc/greeting',
  },
  {
    title: 'a line that replaces another',
    setUp: "printf 'a\\n#Port 22\\nz\\n' >/etc/lines.conf",
    step: { line: { path: '/etc/lines.conf', regexp: '^#?Port ', line: 'Port 2222' } },
    look: 'cat /etc/lines.conf',
    before: 'a\n#Port 22\nz',
    after: 'a\nPort 2222\nz',
    gone: 'a\nz',
    drift: 'sed -i s/2222/1/ /etc/lines.conf',
  },
  {
    title: 'a line in a new file',
    step: { lineinfile: { path: '/etc/one.conf', line: 'one', create: true } },
    look: 'cat /etc/one.conf && echo exists',
    after: 'one\nexists',
    gone: 'exists',
    drift: ': >/etc/one.conf',
  },
  {
    title: 'a block',
    setUp: 'echo theirs >/etc/blocks.conf',
    step: { block: { path: '/etc/blocks.conf', content: 'x\ny\n' } },
    look: "grep -v '^#' /etc/blocks.conf",
    before: 'theirs',
    after: 'theirs\nx\ny',
    gone: 'theirs',
    drift: 'sed -i /^y/d /etc/blocks.conf',
  },
  {
    title: 'a package',
    step: { package: { name: 'socat' } },
    look: 'command -v socat',
    after: '/usr/bin/socat',
    drift: 'dpkg --remove socat',
    isIrreversible: true,
  },
  {
    title: 'a service',
    setUp: `printf '[Service]\\nExecStart=sleep infinity\\n[Install]\\nWantedBy=multi-user.target\\n' >/etc/systemd/system/idle.service`,
    step: { service: { name: 'idle', state: 'started', enabled: true } },
    look: 'systemctl is-active idle; systemctl is-enabled idle',
    before: 'inactive\ndisabled',
    after: 'active\nenabled',
    removal: { service: { name: 'idle', state: 'absent' } },
    gone: 'inactive\ndisabled',
    drift: 'systemctl stop idle',
  },
  {
    title: 'a sysctl',
    setUp: 'sysctl net.ipv4.tcp_syn_retries=6',
    step: { sysctl: { name: 'net.ipv4.tcp_syn_retries', value: 3 } },
    look: 'sysctl -n net.ipv4.tcp_syn_retries; grep -rh syn_retries /etc/sysctl.d',
    before: '6',
    after: '3\nnet.ipv4.tcp_syn_retries = 3',
    gone: '6',
    drift: 'sysctl net.ipv4.tcp_syn_retries=9',
  },
  {
    title: 'a kernel module',
    step: { 'kernel-module': { name: 'dummy' } },
    look: 'ls /run/modules; grep -rhx dummy /etc/modules-load.d',
    after: 'dummy\ndummy',
    drift: 'rmdir /run/modules/dummy',
  },
  {
    title: 'a user',
    step: { user: { name: 'deploy', uid: 1500, groups: ['adm'], shell: '/bin/sh', comment: "It's $(me)" } },
    look: 'getent passwd deploy | cut -d: -f3,5,7; id -Gn deploy',
    after: "1500:It's $(me):/bin/sh\ndeploy adm",
    drift: 'usermod --shell /bin/bash --groups "" deploy',
  },
  {
    title: 'a command with creates and undo',
    resource: 'make a key',
    step: {
      name: 'make a key',
      command: { cmd: 'echo run >>key', chdir: '/etc', creates: '/etc/key', undo: 'rm key' },
    },
    look: 'cat /etc/key',
    after: 'run',
    drift: 'rm /etc/key',
    removal: false,
  },
  {
    title: 'a command with unless',
    resource: 'echo set >/etc/flag',
    step: { command: { cmd: 'echo set >/etc/flag', unless: 'grep -q set /etc/flag' } },
    look: 'cat /etc/flag',
    after: 'set',
    drift: 'echo clear >/etc/flag',
    removal: false,
    isIrreversible: true,
  },
];

describe('the kinds of steps', () => life(ROWS));
for (const row of ROWS) describe(`${row.title} alone [long]`, () => life([row]));

/** Takes the rows through one life together, and judges each by itself. */
function life(rows) {
  const present = playbook(
    rows.map(({ step }) => step),
    { files },
  );
  const removals = rows.filter(({ removal }) => removal !== false);
  const gone =
    removals.length > 0 &&
    playbook(
      removals.map(({ step, removal }) => removal ?? absent(step)),
      { files },
    );
  const onNode = (key) => lab.exec(NODE, rows.map((row) => row[key] ?? ':').join('\n'));
  const onDisk = () => Object.entries(lab.snapshot(NODE)).filter(([path]) => !path.startsWith('/var/log'));
  const changesTo = ({ nodes }, { step, resource }) => {
    const { path, dest, name } = Object.values(step)[0];
    return nodes[0].changes.filter((change) => change.resource === (resource ?? path ?? dest ?? name));
  };
  const stage = (title, chosen, work, judge) =>
    describe(title, () => {
      let report, looks;
      before(async () => {
        report = await work();
        const { stdout } = await lab.exec(
          NODE,
          chosen.map(({ look }) => `(${look}) 2>/dev/null; echo =====`).join('\n'),
        );
        looks = stdout.split('=====').map((text) => text.trim());
      });
      chosen.forEach((row, index) => it(row.title, () => judge(row, looks[index], changesTo(report, row))));
    });
  const becomes = (key) => (row, look, changes) => {
    expect(look).to.equal(row[key] ?? '');
    expect(changes).not.to.be.empty;
  };
  const stays = (key) => (row, look, changes) =>
    expect({ look, changes }).to.eql({ look: row[key] ?? '', changes: [] });

  before(async () => {
    await lab.reset([NODE]);
    await Promise.all([openRepository(lab, [NODE]), standInForModprobe(lab, NODE), onNode('setUp')]);
  });
  const dryRun = async () => {
    const before = onDisk();
    const report = await succeed(['plan', ...present], inventory);
    expect(onDisk()).to.eql(before);
    return report;
  };
  stage('a dry run lists, and leaves', rows, dryRun, (row, look, changes) => {
    becomes('before')(row, look, changes);
    expect(changes[0].irreversible).to.equal(row.isIrreversible);
  });
  const apply = (flag) => () => succeed(['apply', ...flag], inventory);
  stage('apply makes', rows, apply(present), becomes('after'));
  stage('a second apply does not touch', rows, apply(present), stays('after'));
  stage('apply repairs the drift of', rows, () => onNode('drift').then(apply(present)), becomes('after'));
  if (gone) {
    stage('state: absent removes', removals, apply(gone), becomes('gone'));
    stage('a second removal does not touch', removals, apply(gone), stays('gone'));
    stage(
      'rolling the removal back restores',
      removals.filter(({ isIrreversible }) => !isIrreversible),
      () => succeed('rollback', inventory),
      becomes('after'),
    );
  }
  const reversible = rows.filter(({ isIrreversible }) => !isIrreversible);
  const toTheStart = async () =>
    succeed(['rollback', (await succeed('history', inventory)).runs.at(-1).run], inventory);
  stage('rolling all back takes away', reversible, toTheStart, becomes('before'));

  // Together the rows take several transactions, so only alone is a row certain to be in the one that fails.
  if (rows.length > 1) return;
  const failing = playbook([rows[0].step, { command: 'false' }], { files });
  const fail = async () => {
    const report = await provisionJson(['apply', ...failing], inventory);
    expect(report.nodes[0].status).to.equal('rolled-back');
    return report;
  };
  stage('a failure later in the transaction undoes', reversible, fail, stays('before'));
}
