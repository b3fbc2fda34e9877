// Playbooks that touch a resource twice, as systemd and a real daemon see it.
import { expect } from 'chai';
import { provisionJson, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const NODES = ['lb-1', 'lb-2'];
const inventory = bareInventory(lab, NODES);
const onBoth = (script) =>
  Promise.all(NODES.map(async (name) => (await lab.exec(name, script, { reject: false })).stdout));
const both = (value) => [value, value];
const [stop, start] = ['stopped', 'started'].map((state) => ({ service: { name: 'app', state } }));
const conf = (content) => ({ file: { path: '/etc/app.conf', content } });

// It reads its file at the start and writes it back at the end, which is why a mere restart would not do.
const DAEMON = `cat >/etc/systemd/system/app.service <<'END'
[Service]
Type=exec
ExecStartPre=grep -qv broken /etc/app.conf
ExecStartPre=cp /etc/app.conf /run/app
ExecStart=sleep infinity
ExecStartPost=sh -c 'date +%%s%%N >/run/started'
ExecStop=sh -c 'date +%%s%%N >/run/stopped; cp /run/app /etc/app.conf'
END
echo old >/etc/app.conf && systemctl daemon-reload && systemctl start app`;
const STATE = 'systemctl is-active app; cat /run/app /etc/app.conf';

describe('a playbook that touches a resource twice', () => {
  before(async () => {
    await lab.reset(NODES);
    await onBoth(DAEMON);
  });

  async function expectOneAtATime() {
    const [[, firstUp], [secondDown]] = (await onBoth('cat /run/stopped /run/started'))
      .map((times) => times.split('\n').map(BigInt))
      .toSorted(([a], [b]) => Number(a - b));
    expect(firstUp < secondDown).to.equal(true);
  }

  it('stops, copies and starts on one balancer at a time, and rolls back in the same way', async () => {
    const flags = playbook([stop, conf('new\n'), start]);
    const { nodes } = await succeed(['plan', ...flags], inventory);
    expect(nodes[0].changes.map(({ action }) => action)).to.eql(['stop', 'update', 'start']);
    await succeed(['apply', ...flags], inventory);
    expect(await onBoth(STATE)).to.eql(both('active\nnew\nnew'));
    await expectOneAtATime();
    await succeed('rollback', inventory);
    expect(await onBoth(STATE)).to.eql(both('active\nold\nold'));
    await expectOneAtATime();
  });

  it('brings the unit back when its start fails several transactions after its stop', async () => {
    const { nodes } = await provisionJson(
      ['apply', ...playbook([stop, { command: 'true' }, conf('broken\n'), start])],
      inventory,
    );
    expect(nodes.map(({ status }) => status)).to.have.members(['rolled-back', 'not-reached']);
    expect(await onBoth(STATE)).to.eql(both('active\nold\nold'));
  });

  it('runs a script and deletes it, edits a template, changes nothing the second time, and rolls back', async () => {
    const steps = [
      { copy: { src: 'once.sh', dest: '/root/', mode: '0700' } },
      { command: { cmd: '/root/once.sh', creates: '/etc/once', undo: 'rm /etc/once' } },
      { file: { path: '/root/once.sh', state: 'absent' } },
      { template: { src: 'motd.j2', dest: '/etc/issue.net' } },
      { lineinfile: { path: '/etc/issue.net', regexp: '^level', line: 'level 2' } },
    ];
    const files = { 'once.sh': '#!/bin/sh\necho ran >>/etc/once\n', 'motd.j2': '{{ group_names[0] }}\nlevel 1\n' };
    const flags = playbook(steps, { files });
    const look = () => onBoth('ls /root/once.sh; cat /etc/once /etc/issue.net');
    const before = await look();
    expect((await succeed(['plan', ...flags], inventory)).changed).to.equal(true);
    expect(await look()).to.eql(before);
    await succeed(['apply', ...flags], inventory);
    expect(await look()).to.eql(both('ran\nbalancer\nlevel 2'));
    expect((await succeed(['apply', ...flags], inventory)).changed).to.equal(false);
    await succeed('rollback', inventory);
    expect(await look()).to.eql(before);
  });
});
