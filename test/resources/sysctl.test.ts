import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { ask } from '../../lib/remote/probe.ts';
import { sysctl, sysctlKind } from '../../lib/resources/sysctl.ts';
import { scratchFolder } from '../support/scratch.ts';
import { shellWith } from './support.ts';

const key = 'net.ipv4.ip_forward';
const resource = sysctl({ key, value: '1' });
const OFF = `${key} = 0\n`;

/** A scratch root whose kernel has the wanted value already. "-> PATH" stands for a link. */
function system(files) {
  const root = scratchFolder({ 'proc/sys/net/ipv4/ip_forward': '1\n' });
  const put = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === undefined) rmSync(join(root, path), { force: true });
    else if (String(content).startsWith('-> ')) symlinkSync(content.slice(3), join(root, path));
    else writeFileSync(join(root, path), content);
  };
  for (const [path, content] of Object.entries(files)) put(path, content);
  // The files pass for root's, whoever runs the tests.
  const inner = shellWith('/usr/bin', (script) =>
    script.replaceAll(/(?<=[ =])\/(etc|run|usr|lib|proc)\//g, `${root}/$1/`).replaceAll('%u %g %U %G', '0 0 root root'),
  );
  const shell = {
    run: (script) =>
      inner.run(script).then((reply) => ({ ...reply, stdout: Buffer.from(String(reply.stdout).replaceAll(root, '')) })),
  };
  const carryOut = async (probe) => {
    const difference = await ask(shell, probe);
    for (const { path, edit, observed } of difference?.operations ?? []) put(path, edit(observed)?.content);
    return difference;
  };
  return {
    put,
    carryOut,
    own: () => readdirSync(join(root, 'etc/sysctl.d')).filter((name) => name.includes('provision')),
  };
}

describe('a sysctl', () => {
  const linked = { '/etc/sysctl.d/99-sysctl.conf': '-> ../sysctl.conf' };
  for (const [title, [files, rival]] of Object.entries<[object, string?]>({
    'sysctl.conf through its link': [{ ...linked, '/etc/sysctl.conf': OFF }, '/etc/sysctl.conf'],
    ...Object.fromEntries(
      ['/etc', '/run', '/usr/lib', '/usr/local/lib'].map((top) => [
        `a later file in ${top}`,
        [{ [`${top}/sysctl.d/95-x.conf`]: OFF }, `${top}/sysctl.d/95-x.conf`],
      ]),
    ),
    'a key with slashes and a dash': [{ '/etc/sysctl.d/a.conf': ' -net/ipv4/ip_forward=0' }, '/etc/sysctl.d/a.conf'],
    'a line that cancels the key': [{ '/etc/sysctl.d/a.conf': `-${key}\n` }, '/etc/sysctl.d/a.conf'],
    'its other name': [{ '/etc/sysctl.d/a.conf': 'net.ipv4.conf.all.forwarding=0' }, '/etc/sysctl.d/a.conf'],
    'a glob on its other name': [{ '/etc/sysctl.d/a.conf': 'net.ipv4.conf.*.forwarding=0' }, '/etc/sysctl.d/a.conf'],
    'a file that is masked only until the reboot': [
      { '/run/sysctl.d/a.conf': '', '/usr/lib/sysctl.d/a.conf': OFF },
      '/usr/lib/sysctl.d/a.conf',
    ],
    'an earlier file': [{ '/etc/sysctl.d/10-x.conf': `${OFF}net.ipv4.conf.all.forwarding=0` }],
    'a glob': [{ '/etc/sysctl.d/a.conf': 'net.ipv4.ip_* = 0' }],
    'comments and files of other names': [
      { '/etc/sysctl.d/a.conf': `#${OFF} ; ${OFF}`, '/etc/sysctl.d/b.conf.off': OFF },
    ],
    'a file whose last line agrees': [{ '/etc/sysctl.d/a.conf': `${OFF}${key}=1\r\n` }],
    'a file that an empty one masks': [{ '/etc/sysctl.d/a.conf': '', '/usr/lib/sysctl.d/a.conf': OFF }],
    'a file that a link masks': [{ '/etc/sysctl.d/a.conf': '-> /dev/null', '/run/sysctl.d/a.conf': OFF }],
  })) {
    it(`${rival ? 'overrides' : 'need not override'} ${title}`, async () => {
      const node = system(files);
      const { summary, memo } = await node.carryOut(resource.look(undefined));
      expect(summary.split('; ').slice(0, 2)).to.eql([
        '1, kept across reboots',
        ...(rival ? [`overrides ${rival} at boot`] : []),
      ]);
      expect(node.own()).to.have.length(rival ? 2 : 1);
      expect(await node.carryOut(resource.look(memo))).to.equal(undefined);
      await node.carryOut(sysctlKind.remove(memo));
      expect(node.own()).to.eql([]);
    });
  }

  it('notices a rival that comes later, and a rollback takes only the override away', async () => {
    const node = system({});
    const first = await node.carryOut(resource.look(undefined));
    node.put('/etc/sysctl.d/99-x.conf', OFF);
    const second = await node.carryOut(resource.look(first.memo));
    expect(second.summary).to.include('overrides /etc/sysctl.d/99-x.conf');
    const back = await node.carryOut(sysctlKind.revive(first.memo, { relations: {} }).look(second.memo));
    expect(back.summary).to.equal('1; /etc/sysctl.d/99-x.conf wins at boot');
    expect(node.own()).to.eql([`90-provision-${key}.conf`]);
  });

  it('names what it cannot override', async () => {
    const find = (files) => system(files).carryOut(resource.look(undefined));
    expect((await find({ '/etc/sysctl.d/zzzz.conf': OFF })).unmet.message).to.include('/etc/sysctl.d/zzzz.conf sets');
    expect((await find({ '/etc/sysctl.conf': OFF })).summary).to.include(
      '/etc/sysctl.conf wins whenever `sysctl --system`',
    );
    expect((await find({ '/etc/systemd/system/systemd-sysctl.service': '-> /dev/null' })).summary).to.equal(
      '1; lost at a reboot, since systemd-sysctl.service is masked',
    );
  });
});
