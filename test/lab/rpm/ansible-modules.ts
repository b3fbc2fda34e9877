import { join } from 'node:path';
import { expect } from 'chai';
import { FINGERPRINTS, KEY } from '../../playbook/ansible/package-key.ts';
import { changesOf, provisionJson, succeed } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { playbook } from '../support/playbooks.ts';
import type { SYSTEMS } from './support.ts';

const NEWER = `cd /tmp
printf '%s\\n' 'Name: hello' 'Version: 2' 'Release: 1' 'Summary: x' 'License: none' %description x %files >hello.spec
rpmbuild --quiet -bb --define '_rpmdir /srv/newer' hello.spec && createrepo_c --quiet /srv/newer`;

export function ansibleModules(system: (typeof SYSTEMS)[number]) {
  const { run, node } = system;
  const inventory = system.inventory();
  const changes = async (command, ...tasks) => {
    const folder = scratchFolder({ 'site.yml': [{ hosts: 'all', become: true, tasks }] });
    return changesOf(await succeed([command, '--ansible', join(folder, 'site.yml')], inventory), node);
  };
  const version = async () => (await run("rpm -q --queryformat '%{VERSION}' hello")).stdout;
  before(async () => {
    await system.reset();
    await succeed('apply', inventory);
  });

  it('install once, upgrade from a new repository, and go back in a rollback', async () => {
    const install = { package: { name: ['greeter', 'mailer'] } };
    expect(await changes('plan', install)).to.eql(['install greeter, mailer']);
    await changes('apply', install);
    expect(await changes('apply', install, { package: { name: 'nowhere', state: 'absent' } })).to.eql([]);

    await run(NEWER);
    const source = {
      name: 'newer',
      description: 'Newer',
      baseurl: 'file:///srv/newer',
      gpgcheck: false,
      reposdir: system.repositories,
    };
    const upgrade = [{ yum_repository: source }, { package: { name: 'hello', state: 'latest', update_cache: true } }];
    expect(await changes('apply', ...upgrade)).to.include('upgrade hello');
    expect([await version(), await changes('plan', ...upgrade)]).to.eql(['2', []]);
    await succeed('rollback', inventory);
    expect(await version()).to.equal('1');
  });

  it("leave to provision's own step an upgrade of all, with an exception, and a version", async () => {
    const apply = (values) => provisionJson(['apply', ...playbook([{ package: values }])], inventory);
    await run(
      `printf '%s\\n' [newer] name=Newer baseurl=file:///srv/newer gpgcheck=0 >${system.repositories}/own.repo`,
    );
    const excepting = await apply({ name: '*', state: 'latest', exclude: 'hel*' });
    if (system.manager === 'zypper') expect(excepting.nodes[0].remedy).to.include('zypper addlock hello');
    else expect(excepting).to.include({ ok: true, changed: false });
    expect(await version()).to.equal('1');
    const { nodes } = await apply({ name: ['hello', 'rival'], state: 'latest', only_upgrade: true });
    expect([nodes[0].changes[0]?.summary, await version()], nodes[0].error).to.eql(['hello 1-1 to 2-1', '2']);
    expect([(await apply({ name: 'hello', version: '1-1' })).ok, await version()]).to.eql([true, '1']);
    expect([(await apply({ name: '*', state: 'latest' })).ok, await version()]).to.eql([true, '2']);
  });

  it('import a key once, and remove it in a rollback', async () => {
    await run('cat >/srv/key.asc', { input: KEY });
    const trust = { rpm_key: { key: 'file:///srv/key.asc', fingerprint: FINGERPRINTS[0] } };
    expect(await changes('apply', trust)).to.eql([`import ${FINGERPRINTS[0].slice(-16)}`]);
    expect(await changes('apply', trust)).to.eql([]);
    await succeed('rollback', inventory);
    expect((await run("rpm -qa 'gpg-pubkey*'")).stdout).to.equal('');
  });
}
