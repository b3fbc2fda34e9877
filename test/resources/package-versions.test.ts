import { expect } from 'chai';
import { defineTask } from '../../lib/api/tasks.ts';
import { parseDnf, parseZypper } from '../../lib/resources/packages/forecast.ts';
import { packages } from '../../lib/resources/packages/packages.ts';
import { errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { describeWithApt, withApt } from './apt-node.ts';

describeWithApt('packages with versions', () => {
  let cluster, node, apt;
  beforeEach(async () => {
    cluster = await scratchCluster(['a']);
    node = cluster.nodes.a;
    apt = withApt(node, {
      'web 1.0': 'Depends: lib',
      'web 1.1': 'Depends: lib',
      'web 2.0': 'Depends: lib',
      'lib 1': 'Provides: virtual',
    });
  });
  afterEach(() => cluster.stop());

  const want = (state, names, more = {}, flags = {}) => {
    const resources = [packages({ manager: 'apt', state, names, ...more })];
    return cluster.task(defineTask({ name: 'own', summary: '', describe: () => ({ resources }) }), flags);
  };
  const changes = (report) =>
    errorsOf(report) || report.nodes[0].changes.map(({ action, summary }) => `${action}: ${summary}`).join();
  const plan = async (state, names, more?) =>
    changes(await want(state, names, more, { dryRun: true })).split(',keep')[0];

  it('are planned and installed on a node without lists [long]', async () => {
    expect(await plan('present', ['web'])).to.equal("install: today's package lists cannot tell the version");
    expect(node.exec('find /var/cache /var/log /var/lib/apt -type f')).to.equal('');
    expect(errorsOf(await want('present', ['web']))).to.equal('');
    expect(apt.installed()).to.eql(['lib 1', 'web 2.0']);
    expect(await want('present', ['web'])).to.include({ ok: true, changed: false });
    expect(errorsOf(await want('present', ['nowhere']))).to.include('Unable to locate package nowhere');
  });

  it('go by versions, wildcards and providers [long]', async () => {
    node.exec('apt-get update && apt-get -y install web=1.0');
    const expected = {
      'present web': '',
      'present w*': '',
      'present virtual': '',
      'present web=1.0': '',
      'present web>=1.0': '',
      'present web=1.*': 'update: web 1.0 to 1.1',
      'present web>=1.1': 'update: web 1.0 to 2.0',
      'latest lib': 'mark: lib as installed by hand',
      'latest web': 'upgrade: web 1.0 to 2.0',
      'absent nowhere': '',
      'absent web=2.0': '',
      'absent l*': 'remove: removes web 1.0, removes lib 1',
    };
    for (const [request, change] of Object.entries(expected)) {
      const [state, name] = request.split(' ');
      expect(await plan(state, [name]), request).to.equal(change);
    }
  });

  it('keep to a hold, and go down only when that is allowed [long]', async () => {
    node.exec('apt-get update && apt-get -y install web=1.1');
    expect(await plan('present', ['web=1.0'])).to.include('Set `allow_downgrade`');
    expect(await plan('present', ['web=1.0'], { allowDowngrade: true })).to.include('web 1.1 to 1.0');
    node.exec('apt-mark hold web');
    expect(await plan('latest', ['web'])).to.include('Release the hold');
    expect(await plan('upgraded', [])).to.equal('');
  });

  it('come back in the version of before the run, while a repository has it', async () => {
    node.exec('apt-get update && apt-get -y install web=1.0');
    apt.publish('*_1*');
    apt.update();
    expect(changes(await want('latest', ['web']))).to.equal('upgrade: web 1.0 to 1.1');
    apt.publish();
    apt.update();
    expect(changes(await want('latest', ['web']))).to.equal('upgrade: web 1.1 to 2.0');
    expect(changes(await cluster.rollback())).to.equal('restore: web 2.0 to 1.1');
    expect(apt.installed()).to.eql(['lib 1', 'web 1.1']);

    apt.publish('*_2*');
    apt.update();
    expect(changes(await want('latest', ['web']))).to.equal('upgrade: web 1.1 to 2.0; no way back to web=1.1');
    expect(changes(await cluster.rollback())).to.equal('keep: no repository has web=1.1 any more');
  });
});

describe('what a manager of RPMs would do', () => {
  it('is read from the table of dnf', () => {
    const output = `Would upgrade
Upgrading:
 haproxy      x86_64   2.4.22-3.el9   appstream   2.2 M
Installing dependencies:
 a-package-with-a-very-long-name
              noarch   1:2-1          baseos      12 k
Transaction Summary
Has haproxy x86_64 2.4.17-1.el9`;
    expect(parseDnf(output).changes).to.eql([
      { name: 'haproxy', from: '2.4.17-1.el9', to: '2.4.22-3.el9' },
      { name: 'a-package-with-a-very-long-name', from: undefined, to: '1:2-1' },
    ]);
  });

  it("is read from zypper's summary", () => {
    const row = '<solvable type="package" name="haproxy" edition="2-1" arch="x86_64" edition-old="1-1"/>';
    expect(parseZypper(`Would update\n<install-summary><to-upgrade>${row}</to-upgrade></install-summary>`)).to.eql({
      changes: [{ name: 'haproxy', from: '1-1', to: '2-1' }],
      lost: [],
      trouble: undefined,
    });
  });
});
