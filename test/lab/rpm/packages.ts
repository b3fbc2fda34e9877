import { expect } from 'chai';
import { changesOf, provisionJson, succeed } from '../../support/cli.ts';
import { waitFor } from '../harness/index.ts';
import { failureOf } from '../support/proxy.ts';
import { DIRECT, lab, packages, RHEL, SUSE, type SYSTEMS } from './support.ts';

export function packageStep(system: (typeof SYSTEMS)[number]) {
  const { run, has, node } = system;
  const inventory = system.inventory();
  const apply = (name, state?) => succeed(['apply', ...packages(name, state)], inventory);
  const plan = async (name, state?) => changesOf(await succeed(['plan', ...packages(name, state)], inventory), node);
  async function failure(name, state?) {
    const report = await provisionJson(['apply', ...packages(name, state)], inventory);
    expect(report.exitCode, `${name} fails`).to.equal(1);
    return failureOf(report);
  }
  before(async () => {
    await system.reset();
    await succeed('apply', inventory);
  });

  it('plans an install without doing it, installs with what is required, and then changes nothing', async () => {
    expect(await plan('greeter')).to.eql(['install greeter']);
    expect(await has('greeter')).to.equal(false);
    await apply('greeter');
    expect((await run('cat /usr/share/lab/{greeter,hello}')).stdout).to.equal('greeter\nhello');
    expect(await plan(['greeter', 'hello'])).to.eql([]);
  });

  it('installs the provider of a virtual name once', async () => {
    await apply('mailer');
    expect([await has('courier'), await plan('mailer'), await plan('mailer', 'absent')]).to.eql([true, [], []]);
  });

  it('removes nothing to make room, and nothing that another package needs', async () => {
    expect(await failure('rival')).to.match(/conflicts with '?hello/);
    expect(await failure('hello', 'absent')).to.include('needed by (installed) greeter');
    expect([await has('hello'), await has('greeter')]).to.eql([true, true]);
  });

  it('removes a package, and then changes nothing', async () => {
    expect(await plan('greeter', 'absent')).to.eql(['remove greeter']);
    await apply('greeter', 'absent');
    expect([await has('greeter'), await has('hello'), await plan('greeter', 'absent')]).to.eql([false, true, []]);
  });

  it('names an unknown package, a missing requirement and a failed script', async () => {
    expect(await failure('no-such-thing')).to.match(/(No match for|Unable to find|No provider of).*no-such-thing/);
    expect(await failure('orphan')).to.match(/nothing provides '?nowhere/);
    expect(await failure('bad-pre')).to.include('the script before the install fails');
  });

  it('takes a package whose last script fails for installed, as rpm does', async () => {
    await apply('bad-post');
    expect(await plan('bad-post')).to.eql([]);
  });

  it('does not report a package as installed when another came in its place', async () => {
    const report = await provisionJson(['apply', ...packages('retired')], inventory);
    expect(report.ok).to.equal(await has('retired'));
    if (!report.ok) expect(failureOf(report)).to.include('successor');
  });

  it('finds a package that is newer than the lists on the node', async () => {
    await system.addRepository('late', `${DIRECT.byAddress}/today`, 'autorefresh=0\n');
    await lab.exec('gateway', 'ln -sfn inner /srv/packages/rpm/today');
    await succeed('apply', inventory);
    await apply('inner-tool');
    await lab.exec('gateway', 'ln -sfn late /srv/packages/rpm/today');
    await apply('latecomer');
    await run(`rm ${system.repositories}/late.repo`);
  });

  for (const [name, state] of [
    ['greeter', 'present'],
    ['greeter', 'absent'],
  ]) {
    it(`waits for another install to end, with state: ${state}`, async () => {
      await run(`rm -f /run/slow-*; rpm -e slow; systemd-run --collect ${system.install} slow`);
      await waitFor('the other install', () => run('[ -e /run/slow-started ]'));
      const applying = apply(name, state);
      await waitFor('the transaction', () =>
        run('systemctl show -P ActiveState provision-transaction | grep activating'),
      );
      await run('sleep 4; touch /run/slow-may-end');
      await applying;
      expect([await has('slow'), await has(name)]).to.eql([true, state === 'present']);
    });
  }

  it('goes on past a broken repository that may be skipped, and names it when the package is missing', async () => {
    await system.addRepository('broken', 'https://packages.corp.test/gone', 'autorefresh=1\nskip_if_unavailable=1\n');
    await apply('greeter');
    expect(await has('greeter')).to.equal(true);
    expect(await failure('no-such-thing')).to.include('broken');
    await run(`rm ${system.repositories}/broken.repo`);
  });

  if (system === RHEL) {
    it("names a repository that has no key, and not that repository's password", async () => {
      await system.addRepository('unsigned', `${DIRECT.byAddress}/late`, 'gpgcheck=1\nusername=me\npassword=hunter2\n');
      expect(await failure('rival'))
        .to.match(/any GPG public keys[^]*unsigned/)
        .and.not.include('hunter2');
      await run(`rm ${system.repositories}/unsigned.repo`);
    });
  }

  if (system === SUSE) {
    it("is not misled by SUSE's apt-get, which only calls zypper", async () => {
      await run('ln -s zypper /usr/bin/apt-get');
      await apply('greeter', 'absent');
      await apply('greeter');
      expect(await plan('greeter')).to.eql([]);
    });
  }

  it('names the certificate when the CA of the proxy is missing', async () => {
    await apply('greeter', 'absent');
    await succeed('apply', system.inventory({ caCertificates: [] }));
    expect(await failure('greeter')).to.match(/SSL (peer )?certificate[^]*caCertificates/);
  });

  it('takes no package for absent when the database is lost', async () => {
    await run('rm -r "$(rpm --eval %_dbpath)"/*');
    expect(await failure('hello', 'absent')).to.include('database cannot be read');
  });
}
