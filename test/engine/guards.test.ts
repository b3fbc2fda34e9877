import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { withConnections } from '../../lib/engine/cluster/connections.ts';
import { inspect } from '../../lib/engine/cluster/inspect.ts';
import { runHook } from '../../lib/engine/rollout/hooks.ts';
import { checkRun } from '../../lib/playbook/runner/check.ts';
import { command, defineTask, probe, service } from '../../lib/task-api.ts';
import { waitFor } from '../lab/harness/wait-for.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

const NAMES = ['one', 'two', 'three'];
// The unit "app" runs while /srv/up exists.
const SYSTEMCTL = `#!/bin/sh
case $* in
  is-system-running) echo running ;;
  *is-active*) [ -e /srv/up ] || exit 3 ;;
  *show*) printf 'Id=app.service\\nLoadState=loaded\\nUnitFileState=enabled\\nActiveState=%s\\n' "$([ -e /srv/up ] && echo active || echo inactive)" ;;
  *stop*) rm /srv/up ;;
  *start*) touch /srv/up ;;
esac
`;

describeOnScratch('the guards', () => {
  let cluster;
  beforeEach(async () => {
    cluster = await scratchCluster(NAMES);
    for (const node of Object.values(cluster.nodes)) {
      node.write('/usr/local/sbin/systemctl', SYSTEMCTL);
      node.write('/run/systemd/system/app.service', '[Service]\n');
      node.write('/srv/up', '');
    }
  });
  afterEach(() => cluster.stop());

  const group = (more) => ({ name: 'members', hosts: 'all', width: 1, servingUnits: ['app'], ...more });
  const playbook = (tasks, more = { keep: 'quorum' }) => ({ rollout: [group(more)], plays: [{ hosts: 'all', tasks }] });
  const upOn = () => NAMES.filter((name) => cluster.nodes[name].read('/srv/up') !== undefined);
  const taskWith = (resource) =>
    defineTask({
      name: 'own',
      summary: '',
      describe: () => ({ resources: [resource] }),
      rollout: ({ nodes }) => [
        {
          name: 'members',
          members: nodes,
          width: 1,
          minimum: { keep: 'quorum', servingScript: () => '[ -e /srv/up ]' },
        },
      ],
    });

  it('go by the first health URL alone where no member answers a further one that it should have', async () => {
    const curl = '#!/bin/sh\ncase $* in *:6443*) [ -e /srv/up ] && printf 200 && exit ;; esac\nprintf 000\nexit 7\n';
    for (const node of Object.values(cluster.nodes)) node.write('/usr/local/sbin/curl', curl, 0o755);
    const healthUrls = ['http://127.0.0.1:6443/', { url: 'http://127.0.0.1:2381/', requiredIfExists: ['/srv'] }];
    const restart = playbook([{ command: { cmd: 'true', disruptive: true } }], {
      keep: 'quorum',
      servingUnits: [],
      healthUrls,
    });
    expect(errorsOf(await cluster.apply(restart, { hosts: ['one'] }))).to.equal('');
    cluster.nodes.three.write('/srv/up', undefined);
    expect(errorsOf(await cluster.apply(restart, { hosts: ['one'] }))).to.include(
      'the quorum of the members: three is not',
    );
  });

  describe('take "disruptive" to mean the same for', () => {
    const disruptive = { cmd: 'touch /srv/ran', disruptive: true };
    for (const [what, run] of Object.entries({
      "a task's command": (flags) =>
        cluster.task(taskWith(command({ name: 'work', script: 'touch /srv/ran', disruptive: true })), flags),
      "a playbook's command": (flags) => cluster.apply(playbook([{ command: disruptive }]), flags),
      'the undo of a command, in the rollback of a playbook with a group of its own': async (flags) => {
        if (!cluster.nodes.one.read('/var/lib/provision/state.json'))
          await cluster.apply(playbook([{ command: { cmd: 'true', undo: 'touch /srv/ran', disruptive: true } }]), {
            ...flags,
            force: true,
            noRestart: false,
          });
        return cluster.rollback(undefined, flags);
      },
    })) {
      it(what, async () => {
        expect(errorsOf(await run({ hosts: ['one'], noRestart: true }))).to.include('--no-restart is given');
        cluster.nodes.three.write('/srv/up', undefined);
        expect(errorsOf(await run({ hosts: ['one'] }))).to.include(
          'would take the quorum of the members: three is not healthy',
        );
        expect(cluster.nodes.one.read('/srv/ran')).to.equal(undefined);
        await run({ hosts: ['one'], force: true });
        expect(cluster.nodes.one.read('/srv/ran')).to.equal('');
      });
    }
  });

  it('refuse, before the first node, a rollback that would leave the members stopped', async () => {
    for (const node of Object.values(cluster.nodes)) node.write('/srv/up', undefined);
    const task = defineTask({ name: 'own', summary: '', describe: () => ({ resources: [service({ unit: 'app' })] }) });
    expect(
      errorsOf(await cluster.apply(playbook([{ file: { path: '/srv/first', content: '' } }], { keep: 'one' }))),
    ).to.equal('');
    expect(errorsOf(await cluster.task(task))).to.equal('');
    const [first] = cluster.nodes.one.exec('ls /var/lib/provision/runs').split('.');
    expect(errorsOf(await cluster.rollback(first))).to.include(
      '"stop app" would take the last healthy one of the members: it would stay stopped on one, two, three',
    );
    expect(upOn()).to.eql(NAMES);
    await cluster.rollback(first, { force: true });
    expect(upOn()).to.eql([]);
  });

  describe('hold across runs', () => {
    // /mnt is the same folder on all nodes.
    const exclusive = {
      cmd: 'mkdir /mnt/busy; rm /srv/up; sleep 0.3; touch /srv/up; rmdir /mnt/busy',
      disruptive: true,
    };

    for (const [what, more] of Object.entries({ '`keep`': { keep: 'quorum' }, 'a width that is a number': {} })) {
      it(`for a group with ${what}, whose runs wait for each other`, async () => {
        const reports = await Promise.all(
          NAMES.map((name) => cluster.apply(playbook([{ command: exclusive }], more), { hosts: [name] })),
        );
        expect(reports.map(errorsOf)).to.eql(['', '', '']);
        expect(reports.map(({ changed }) => changed)).to.eql([true, true, true]);
      });
    }

    it("also while a dead controller's change goes on", async () => {
      const held = {
        cmd: 'touch /mnt/busy; until [ -e /mnt/go ]; do sleep 0.05; done; rm /mnt/busy',
        disruptive: true,
      };
      const first = cluster.apply(playbook([{ command: held }]), { hosts: ['one'] });
      await waitFor('the first change', () => existsSync(`${cluster.shared}/busy`));
      for (const node of Object.values(cluster.nodes)) node.killShells();
      await first;
      const titles = [];
      const second = cluster.apply(playbook([{ command: { cmd: '[ ! -e /mnt/busy ]', disruptive: true } }]), {
        hosts: ['two'],
        emit: ({ title }) => titles.push(title),
      });
      await waitFor('the second run to wait', () =>
        titles.includes('Wait for a change or a shutdown that is under way, on one'),
      );
      writeFileSync(`${cluster.shared}/go`, '');
      expect(errorsOf(await second)).to.equal('');
    });
  });

  it("refuse another cluster's inventory in every kind of run", async () => {
    await cluster.apply([{ command: 'true' }], { inventory: { cluster: { name: 'prod' } } });
    const flags = { hosts: ['one'], inventory: { cluster: { name: 'dev' } } };
    const answers = [
      ...(await inspect(cluster.site(flags), (askAll) => askAll(() => probe('touch /srv/ran', String)))),
      ...(await checkRun(cluster.site(flags))),
      ...(await cluster.rollback(undefined, flags)).nodes,
      ...(await cluster.apply([{ command: 'touch /srv/ran' }], flags)).nodes,
    ];
    expect(answers.map(({ error }) => error.message)).to.eql(
      Array(4).fill('it belongs to the cluster "prod", not to "dev"'),
    );
    expect(cluster.nodes.one.read('/srv/ran')).to.equal(undefined);
    await cluster.apply([{ command: 'true' }], { ...flags, adopt: true });
    expect(errorsOf(await cluster.apply([{ command: 'true' }], flags))).to.equal('');
  });

  for (const [where, on] of Object.entries({ 'one node': ['one'], 'this machine': 'controller' })) {
    it(`let hooks run side by side on ${where}, and end only the one that is late`, async () => {
      const folder = on === 'controller' ? cluster.shared : '/mnt';
      // None can end before all five have begun.
      const meeting = (name) =>
        `touch ${folder}/${name}; until [ "$(ls ${folder} | grep -c hook)" -eq 5 ]; do sleep 0.05; done`;
      const request = cluster.site();
      const errors = await withConnections(request, async (connections) => {
        await connections.connectPeers(request.hosts);
        const run = async (script, timeoutSeconds) =>
          (
            await runHook(
              { on, before: { label: 'hook', script }, timeoutSeconds },
              'before',
              request.hosts[1],
              connections,
            )
          )?.message;
        const late = run(`sleep 600 & echo $! >${folder}/sleeper; wait`, 1);
        return [
          ...(await Promise.all([1, 2, 3, 4, 5].map((n) => run(meeting(`hook-${n}`), 60)))),
          await late,
          await run('true', 60),
        ];
      });
      expect(errors).to.eql([
        ...Array(5).fill(undefined),
        `"hook" did not finish within 1 s on ${where.replace(' node', '')}`,
        undefined,
      ]);
      const status = `/proc/${readFileSync(`${cluster.shared}/sleeper`, 'utf8').trim()}/status`;
      await waitFor('its child to end', () => !existsSync(status) || readFileSync(status, 'utf8').includes('zombie'));
    });
  }
});
