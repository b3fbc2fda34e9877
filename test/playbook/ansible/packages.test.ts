import { expect } from 'chai';
import { describeWithApt, withApt } from '../../resources/apt-node.ts';
import { FINGERPRINTS, KEY } from './package-key.ts';
import { changesOf, errorsOf, onScratchNodes, printed } from './support.ts';

const show = (msg) => ({ debug: { msg } });

describeWithApt("Ansible's modules for packages", () => {
  const test = onScratchNodes(['one'], { isQuick: false });
  let apt;
  beforeEach(() => {
    apt = withApt(test.node, {
      'web 1.0': 'Recommends: extra',
      'web 2.0': 'Recommends: extra',
      'extra 1': '',
      'rival 1': 'Conflicts: web',
    });
    test.node.write('/srv/key.asc', KEY);
  });
  const isSettled = async (steps) => expect(changesOf(await test.apply(steps))).to.eql([]);

  it('update stale lists in an apply only, and install what is recommended', async () => {
    test.node.exec('touch -d 2000-01-01 /var/lib/apt/lists');
    const steps = [
      { package: { name: 'web', update_cache: true, cache_valid_time: 600 }, register: 'r' },
      show('{{ r.cache_updated }}'),
    ];
    const plan = await test.plan(steps);
    expect(changesOf(plan)).to.eql(['install web']);
    expect(JSON.stringify(plan.notes)).to.include('an apply will update the package lists');
    expect(test.node.exec('ls /var/lib/apt/lists')).to.equal('partial');
    expect(printed(await test.apply(steps))).to.eql(['true']);
    expect(apt.installed()).to.eql(['extra 1', 'web 2.0']);
    expect(JSON.stringify((await test.plan(steps)).notes)).not.to.include('update the package lists');
  });

  it('tell of each step whether it changed something, after what earlier ones did [long]', async () => {
    apt.update();
    const steps = [
      [{ name: 'web=1.0', install_recommends: false }, true],
      [{ name: 'web=1.0', install_recommends: false }, false],
      [{ name: 'w*', state: 'latest' }, true],
      [{ name: 'rival' }, true],
      [{ name: 'web' }, true],
      [{ name: 'web', state: 'absent' }, true],
      [{ name: 'web', state: 'absent' }, false],
      [{ name: 'web', state: 'absent', purge: true }, true],
      [{ autoremove: true }, true],
      [{ deb: '/srv/repository/web_1.0.deb' }, true],
      [{ deb: 'file:///srv/repository/web_1.0.deb' }, false],
      [{ upgrade: 'dist' }, true],
    ];
    const report = await test.apply([
      ...steps.map(([values], index) => ({ apt: values, register: `r${index}` })),
      show(steps.map((_, index) => `{{ r${index}.changed | lower }}`).join()),
      show("{{ 'Setting up web (1.0)' in r0.stdout }} {{ r1.stdout_lines }}"),
    ]);
    expect(printed(report)).to.eql([steps.map(([, changed]) => JSON.stringify(changed)).join(), 'True []']);
    expect(apt.installed()).to.eql(['web 2.0']);
  });

  it('disturb nothing to remove what is not there, and name the keys of another manager', async () => {
    await isSettled([{ package: { name: ['web', 'nowhere'], state: 'absent' } }]);
    expect(errorsOf(await test.run([{ package: { name: 'web', enablerepo: 'epel' } }]))).to.include(
      '(apt) module: enablerepo',
    );
  });

  it('hold a package before an upgrade, and a rollback releases it [long]', async () => {
    test.node.exec('apt-get update && apt-get -y install web=1.0');
    const steps = [{ dpkg_selections: { name: 'web', selection: 'hold' } }, { apt: { upgrade: true } }];
    expect(changesOf(await test.apply(steps))).to.eql(['set web']);
    await test.rollback();
    expect(test.node.exec('apt-mark showhold')).to.equal('');
  });

  it('download the key of a source in an apply only, and follow it when it changes', async () => {
    const steps = [
      { deb822_repository: { name: 'My repo', uris: 'file:///srv/r', suites: '/', signed_by: 'file:///srv/key.asc' } },
    ];
    const changes = ['create /etc/apt/keyrings/my-repo.asc', 'create /etc/apt/sources.list.d/my-repo.sources'];
    expect(changesOf(await test.plan(steps))).to.have.members(changes);
    expect(test.node.exec('find /var/cache -type f')).to.equal('');
    expect(changesOf(await test.apply(steps))).to.have.members(changes);
    expect(test.node.exec('cat /etc/apt/sources.list.d/*')).to.include(
      'Signed-By: /etc/apt/keyrings/my-repo.asc\nSuites: /\nTypes: deb',
    );
    expect(changesOf(await test.plan(steps))).to.eql([]);
    await isSettled(steps);
    test.node.write('/srv/key.asc', `${KEY}\n`);
    expect(changesOf(await test.apply(steps))).to.eql(['update /etc/apt/keyrings/my-repo.asc']);
  });

  it('add a one-line source with its lists, and take back one that cannot be read [long]', async () => {
    test.node.exec('rm /etc/apt/sources.list');
    const add = (place) => [
      { apt_repository: { repo: `deb [trusted=yes] copy:/srv/${place} ./`, update_cache_retries: 1 } },
    ];
    expect(errorsOf(await test.run(add('nowhere')))).to.include('Failed to fetch');
    await test.apply(add('repository'));
    expect(test.node.exec('ls /etc/apt/sources.list.d')).to.equal('copy_srv_repository.list');
    expect(test.node.exec('apt-cache pkgnames web')).to.equal('web');
    await isSettled(add('repository'));
  });

  it('add a key once, and remove it by its id [long]', async () => {
    const id = FINGERPRINTS[0];
    const add = { apt_key: { url: 'file:///srv/key.asc', id } };
    expect(changesOf(await test.apply([add]))).to.eql(['create /etc/apt/trusted.gpg']);
    test.node.write('/srv/key.asc', undefined);
    await isSettled([add, { apt_key: { data: KEY } }]);
    expect(errorsOf(await test.run([{ apt_key: { data: KEY, id: 'ABCDEF12' } }]))).to.include('is not among those');
    await test.apply([{ apt_key: { id: id.slice(-8), state: 'absent' } }]);
    expect(test.node.exec('wc -c </etc/apt/trusted.gpg')).to.equal('0');
    await isSettled([{ apt_key: { id, state: 'absent' } }]);
  });

  it("answer debconf's questions, keep no password, and take the others back [long]", async () => {
    test.node.exec('mkdir /var/cache/debconf');
    const steps = [
      { debconf: { name: 'web', question: 'web/port', vtype: 'string', value: 80 } },
      { debconf: { name: 'web', question: 'web/secret', vtype: 'password', value: 'hush hush' } },
    ];
    expect(JSON.stringify(await test.apply(steps))).not.to.include('hush');
    expect(test.node.exec('debconf-show web')).to.include('* web/port: 80');
    expect(test.node.exec('cat /var/lib/provision/state*')).not.to.include('hush');
    await isSettled(steps);
    await test.rollback();
    expect(test.node.exec('debconf-show web')).not.to.include('web/port');
  });

  it('set facts that follow the steps before them [long]', async () => {
    test.node.write('/srv/facts/own.fact', '#!/bin/sh\necho \'{"ran": 1}\'', 0o755);
    const report = await test.apply([
      { apt: { name: 'extra' } },
      { package_facts: {} },
      { getent: { database: 'passwd', key: 'root' } },
      { setup: { fact_path: '/srv/facts', filter: '*local' }, register: 'r' },
      show(
        '{{ ansible_facts.packages.extra[0].version }} {{ getent_passwd.root[1] }} {{ ansible_local.own.ran }} {{ r.ansible_facts | list }}',
      ),
    ]);
    expect(printed(report)).to.eql(["1 0 1 ['ansible_local']"]);
  });
});
