import { join } from 'node:path';
import { expect } from 'chai';
import { FINGERPRINTS, KEY } from '../../playbook/ansible/package-key.ts';
import { changesOf, succeed } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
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

  it('import a key once, and remove it in a rollback', async () => {
    await run('cat >/srv/key.asc', { input: KEY });
    const trust = { rpm_key: { key: 'file:///srv/key.asc', fingerprint: FINGERPRINTS[0] } };
    expect(await changes('apply', trust)).to.eql([`import ${FINGERPRINTS[0].slice(-16)}`]);
    expect(await changes('apply', trust)).to.eql([]);
    await succeed('rollback', inventory);
    expect((await run("rpm -qa 'gpg-pubkey*'")).stdout).to.equal('');
  });
}
