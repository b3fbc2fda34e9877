import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { ask } from '../../lib/remote/probe.ts';
import { kindCalled } from '../../lib/resources/kinds.ts';
import { service } from '../../lib/resources/service.ts';
import { unitState } from '../../lib/resources/unit.ts';
import { scratchFolder } from '../support/scratch.ts';
import { failureOf, shellWith, standIns } from './support.ts';

const BOOT = 'WantedBy=multi-user.target';
const UNITS = {
  'plain.service': BOOT,
  'static.service': '',
  'windows.service': `[Unit]\r\n[Install]\r\n# Alias=no.service\r\nWantedBy\t= a.target\r`,
  'app.socket': 'WantedBy=sockets.target',
  'app.service': 'Also=app.socket',
  'nick.service': 'Alias=other.service',
  'all.service': `${BOOT} \\\n graphical.target\nRequiredBy = a.target\nAlias=every.service\nAlso=app.service gone.service nick.service`,
  'ping.service': `${BOOT}\nAlso=pong.service`,
  'pong.service': `${BOOT}\nAlso=ping.service`,
  'many@.service': `${BOOT}\nAlias=several@.service\nAlso=%p@%i.socket`,
  'many@.socket': 'WantedBy=sockets.target',
  'usual@.service': `${BOOT}\nDefaultInstance=one`,
  'dropped.service': BOOT,
  'dropped.service.d/a.conf': 'WantedBy=\nWantedBy=b.target\nAlso=plain.service',
};

/** A scratch root, on which the real systemctl does the enabling. Its units count as running. */
function system() {
  const root = scratchFolder(
    Object.fromEntries(
      Object.entries(UNITS).map(([name, text]) => [`usr/lib/systemd/system/${name}`, `[Install]\n${text}\n`]),
    ),
  );
  const config = join(root, 'etc/systemd/system');
  mkdirSync(config, { recursive: true });
  const links = () =>
    readdirSync(config, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ parentPath, name }) => join(parentPath, name).slice(config.length + 1))
      .toSorted();
  const path = standIns({
    systemctl: `case $1 in
      show) shift 4; for unit; do printf 'ActiveState=active\\nLoadState=loaded\\n\\n'; done ;;
      daemon-reload) ;;
      *) exec /usr/bin/systemctl --root ${root} "$@" ;;
    esac`,
  });
  // systemctl's links lead to paths inside the root, and the probe must be able to follow them from outside.
  const retarget = (convert) => {
    for (const link of links().map((name) => join(config, name))) {
      const target = readlinkSync(link).replace(root, '');
      rmSync(link);
      symlinkSync(target === '/dev/null' ? target : convert(target), link);
    }
  };
  const reader = shellWith(`${path}:/usr/bin`, (script) =>
    script.replaceAll(/(?<=[ ="])\/(etc|run|usr|lib)\//g, `${root}/$1/`),
  );
  const run = async (script) => {
    retarget((target) => target);
    const { status, stderr } = await shellWith(`${path}:/usr/bin`).run(script);
    expect(status, `${script}: ${stderr}`).to.equal(0);
  };
  const look = (probe) => {
    retarget((target) => root + target);
    return ask(reader, probe);
  };
  const carryOut = async (probe) => {
    const difference = await look(probe);
    for (const { script } of difference?.operations ?? []) await run(script);
    return difference && JSON.parse(JSON.stringify(difference));
  };
  const link = (name, target) => {
    mkdirSync(dirname(join(config, name)), { recursive: true });
    symlinkSync(target, join(config, name));
  };
  return { links, run, look, carryOut, link, drop: (name) => rmSync(join(config, name)) };
}

(existsSync('/usr/bin/systemctl') ? describe : describe.skip)('a unit', () => {
  // The unit, what is enabled beforehand, and a link that is then deleted.
  const CASES = [
    ['plain'],
    ['plain', '--runtime plain'],
    ['static'],
    ['windows'],
    ['app'],
    ['app', 'app'],
    ['nick'],
    ['all'],
    ['all', 'app.socket'],
    ['all', 'all'],
    ['all', 'all', 'every.service'],
    ['all', 'all', 'graphical.target.wants/all.service'],
    ['ping'],
    ['many@a', 'many@b'],
    ['many@a', 'many@a many@b'],
    ['usual@'],
    ['usual@', 'usual@two'],
    ['dropped'],
  ];
  for (const [unit, before, lost] of CASES) {
    for (const verb of ['enable', 'disable']) {
      it(`${unit} is as after systemctl ${verb}, and goes back exactly (enabled: ${before ?? 'none'}, lost: ${lost ?? 'none'})`, async () => {
        const [node, judge] = [system(), system()];
        for (const { run, drop } of [node, judge]) {
          if (before) await run(`systemctl enable ${before}`);
          if (lost) drop(lost);
        }
        const start = node.links();
        await judge.run(`systemctl ${verb} ${unit}`);
        const resource = unitState({ unit, enabled: verb === 'enable' });
        const difference = await node.carryOut(resource.look(undefined));
        expect(node.links()).to.eql(judge.links());
        expect(difference !== undefined).to.equal(start.join() !== judge.links().join());
        expect(await node.look(resource.look(difference?.memo))).to.equal(undefined);
        if (!difference) return;
        await node.run(difference.operations[0].undo);
        expect(node.links()).to.eql(start);
        await node.run(difference.operations[0].script);
        await node.carryOut(kindCalled('unit').remove(difference.memo));
        expect(node.links()).to.eql(start);
      });
    }
  }

  it('is enabled by its real name when the step names an alias', async () => {
    const node = system();
    node.link('every.service', '/usr/lib/systemd/system/all.service');
    await node.carryOut(unitState({ unit: 'every', enabled: true }).look(undefined));
    expect(node.links()).to.include('multi-user.target.wants/all.service');
  });

  it('that is masked, or a bare template, cannot be enabled, and a masked Also= unit is passed over', async () => {
    const node = system();
    node.link('app.socket', '/dev/null');
    const find = (unit, enabled) => node.look(unitState({ unit, enabled }).look(undefined));
    expect((await find('app.socket', true)).unmet.remedy).to.include('systemctl unmask app.socket');
    expect((await find('many@', true)).unmet.remedy).to.include('many@NAME');
    expect([await find('app.socket', false), await find('app', true)]).to.eql([undefined, undefined]);
  });

  it('goes back to what an earlier run wanted', async () => {
    const node = system();
    const apply = async (enabled, memo?) => (await node.carryOut(unitState({ unit: 'app', enabled }).look(memo))).memo;
    const first = await apply(true);
    const today = await apply(false, first);
    await node.carryOut(kindCalled('unit').revive(first, { relations: {}, exists: true, today }).look(today));
    expect(node.links()).to.eql(['sockets.target.wants/app.socket']);
  });

  it('that an older record calls enabled, for being indirect, is not enabled by a rollback', async () => {
    const node = system();
    const memo = { name: 'app', wanted: { running: true, enabled: true }, original: { running: true, enabled: true } };
    await node.carryOut(kindCalled('unit').remove(memo));
    expect(node.links()).to.eql([]);
    const { memo: today } = await node.carryOut(unitState({ unit: 'app', enabled: true }).look(memo));
    expect(node.links()).to.have.length(1);
    await node.carryOut(kindCalled('unit').revive(memo, { relations: {}, exists: true, today }).look(today));
    expect(node.links()).to.eql([]);
  });

  it("of a task's service is enabled and taken back in the same way", async () => {
    const node = system();
    await node.run('systemctl enable nick');
    const resource = service({ unit: 'all' });
    const { memo } = await node.carryOut(resource.look(undefined));
    expect(node.links()).to.include.members(['every.service', 'sockets.target.wants/app.socket']);
    expect(await node.look(resource.look(memo))).to.equal(undefined);
    await node.carryOut(kindCalled('service').remove(memo));
    expect(node.links()).to.eql(['other.service']);
  });

  it('is not taken for stopped when systemd gives no answer', async () => {
    const look = unitState({ unit: 'none', running: false }).look(undefined);
    expect(await failureOf(ask(shellWith(standIns({ systemctl: 'exit 1' })), look))).to.include('a running systemd');
  });
});
