import { expect } from 'chai';
import { keysOf, NODE_COMMANDS } from '../compatibility/support/documents.ts';
import { filesAt, thaw } from '../compatibility/support/nodes.ts';
import { frozenReleases, lostFrom, NODES, PROXY_LOGIN } from '../compatibility/support/releases.ts';
import { changesOf, provisionJson } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';

const lab = attachLab();
const on = async (script, name = 'w-1') => (await lab.exec(name, script, { reject: false })).stdout;
const containerd = () => on('systemctl show -P MainPID containerd');
const NEW_PLAN = 'Make and review a new plan';

for (const release of frozenReleases()) {
  describe(`nodes as ${release.name} left them`, () => {
    const site = release.unpack('site');
    const env = { HOME: site, PROXY_PASSWORD: PROXY_LOGIN[1], TOKEN: 'not-a-real-token' };
    const provision = (line) => provisionJson(line, undefined, { cwd: site, env });
    const runs = release.read('runs.json');
    const applyPlan = (name, inventory) => `apply ${inventory} --plan ${release.path(`${name}.plan.json`)}`;

    async function succeed(line) {
      const document = await provision(line);
      expect(document.exitCode, JSON.stringify({ ...document, phases: undefined }, withoutChanges, 1)).to.equal(0);
      return document;
    }

    /** Runs one of the commands whose answer was frozen, and demands all its keys and its exit status. */
    async function ask(label) {
      const document = await provision(NODE_COMMANDS[label]);
      const lost = lostFrom(release.read('documents.json')[label], keysOf(document));
      expect(lost, `${label}: ${JSON.stringify(document, withoutChanges)}`).to.eql([]);
      return document;
    }

    async function expectFilesAsBefore(run, node) {
      const before = Object.entries(runs[run].before[node]);
      const paths = before.map(([path]) => path);
      expect(await filesAt(lab, node, paths)).to.eql(Object.fromEntries(before.filter(([, file]) => file)));
    }

    async function rollBackBalancers() {
      await succeed(`rollback ${runs['second balancers'].id} --hosts balancers`);
      for (const node of ['lb-1', 'lb-2']) await expectFilesAsBefore('second balancers', node);
      expect(await succeed('maintenance status')).to.include({ mode: 'on', message: 'Frozen' });
    }

    describe('all together', () => {
      before(() => thaw(lab, release));

      it('list their history', async () => {
        expect((await ask('history')).runs.map(essenceOf)).to.eql(release.read('history.json').map(essenceOf));
      });

      it('show their switches and the pending restart', async () => {
        expect((await ask('status')).pending).to.eql([{ action: 'restart containerd', nodes: ['w-1'] }]);
        expect(await ask('maintenance status')).to.include({ mode: 'on', message: 'Frozen' });
      });

      it('are read and planned with the JSON keys of the release', async () => {
        await Promise.all(['facts', 'exec', 'plan', 'plan without secrets', 'rollback --dry-run'].map(ask));
      });

      it('converge, with the restart that was pending and with their switches kept', async () => {
        const before = await containerd();
        await ask('apply');
        expect(await containerd()).to.not.equal(before);
        expect((await succeed(`apply --hosts ${NODES.join(',')}`)).changed).to.equal(false);
        expect(await on('curl -s http://192.0.2.250/', 'w-2')).to.include('Frozen');
        expect(await on('cat /etc/haproxy/provision-drained', 'lb-1')).to.include('w-1');
      });

      it('converge with the playbook', async () => {
        const steps = 'apply --playbook steps.yaml --hosts w-1 --var edition=three';
        const before = await filesAt(lab, 'w-1', ['/etc', '/opt/app']);
        await succeed(steps);
        expect((await succeed(steps)).changed).to.equal(false);
        expect(await filesAt(lab, 'w-1', ['/etc', '/opt/app'])).to.eql(before);
      });

      it('roll the balancers back from there, to before a run of the release', rollBackBalancers);

      it('are changed and checked with the JSON keys of the release', async () => {
        for (const label of ['task', 'apply that fails', 'maintenance off', 'check']) await ask(label);
      });

      it('are switched with the JSON keys of the release [long]', async () => {
        for (const label of ['traffic resume', 'traffic drain', 'maintenance on']) await ask(label);
      });
    });

    describe('the worker', () => {
      beforeEach(() => thaw(lab, release, ['w-1']));

      it('rolls back the last run, and then all runs to the bytes that were there before', async () => {
        await succeed('rollback --hosts w-1');
        await expectFilesAsBefore('pending restart', 'w-1');
        await succeed(`rollback ${runs['first site'].id} --hosts w-1`);
        await expectFilesAsBefore('first site', 'w-1');
        expect(await on('id -u app; ls /run/modules; systemctl is-active app; ls -d /opt/app')).to.equal('inactive');
      });

      it('refuses a saved plan whose changes are no longer the same, and applies one whose changes are', async () => {
        await on('cp -p /etc/app.conf /run; echo edition=mine >/etc/app.conf');
        for (const line of [applyPlan('steps', 'inventory.yaml'), applyPlan('proxy', 'first.yaml')]) {
          const { exitCode, nodes } = await provision(line);
          expect(exitCode).to.equal(1);
          expect(nodes[0].remedy).to.include(NEW_PLAN);
        }
        expect(await on('cat /etc/app.conf; cp -p /run/app.conf /etc')).to.equal('edition=mine');

        for (const [name, inventory] of Object.entries({ steps: 'inventory.yaml', proxy: 'next.yaml' })) {
          const reviewed = changesOf(release.read(`${name}.plan.json`).plan, 'w-1');
          expect(changesOf(await succeed(applyPlan(name, inventory)), 'w-1')).to.eql(reviewed);
        }
        expect(await on('cat /etc/app.conf')).to.equal('edition=four');
        expect(await on(`cat /proc/${await containerd()}/environ`)).to.include('.edition-3.test');
      });

      it('rolls back to before each run, one after the other [long]', async () => {
        for (const run of ['second steps', 'rollback', 'taken back', 'first steps']) {
          await succeed(`rollback ${runs[run].id} --hosts w-1`);
          await expectFilesAsBefore(run, 'w-1');
        }
      });
    });

    describe('the balancers [long]', () => {
      beforeEach(() => thaw(lab, release));

      it('roll back with no apply in between', rollBackBalancers);

      it('apply their saved plan, or else change nothing and ask for a new one', async () => {
        const before = await filesAt(lab, 'lb-1', ['/etc/haproxy', '/etc/keepalived']);
        const report = await provision(applyPlan('balancers', 'next.yaml'));
        if (report.ok) {
          expect(changesOf(report, 'lb-1')).to.eql(changesOf(release.read('balancers.plan.json').plan, 'lb-1'));
        } else {
          for (const { remedy } of report.nodes) expect(remedy).to.include(NEW_PLAN);
          expect(await filesAt(lab, 'lb-1', ['/etc/haproxy', '/etc/keepalived'])).to.eql(before);
        }
      });
    });
  });
}

function essenceOf({ run, startedAt, operator, command, isSwitch, rollbackOf, nodes }) {
  const changes = nodes.map(({ name, outcome }) => [name, outcome, changesOf({ nodes }, name)]);
  return { run, startedAt, operator, command, isSwitch, rollbackOf, changes };
}

function withoutChanges(key, value) {
  return key === 'changes' || key === 'notDone' ? undefined : value;
}
