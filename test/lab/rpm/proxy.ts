import { expect } from 'chai';
import { provision, succeed } from '../../support/cli.ts';
import { filesOf, logged, withLogin } from '../support/proxy.ts';
import { DIRECT, lab, packages, RHEL, SUSE, type SYSTEMS } from './support.ts';

const PASSWORD = 'a"b\\c%$basearch@:/#';
// This shows a password that is decoded twice.
const AS_IF_ENCODED = `${PASSWORD}%41`;

export function proxySettings(system: (typeof SYSTEMS)[number]) {
  const { run, has, install, inventory, address } = system;
  beforeEach(system.reset);

  async function expectThroughSquid(name, user, installIt) {
    const since = lab.proxyLog().length;
    await installIt();
    expect(await has(name)).to.equal(true);
    expect(await logged(`/${name}-1-1.`, since)).to.eql({ client: address, status: 200, user });
  }
  const byStep = (name, given) => () => succeed(['apply', ...packages(name)], given);

  it('carries an install that has no variables, and is taken out again', async () => {
    expect((await run(`${install} hello`, { reject: false })).exitCode).to.not.equal(0);
    const settings = 'cat /etc/dnf/dnf.conf /etc/sysconfig/proxy; true';
    const before = (await run(settings)).stdout;
    expect((await succeed('apply', inventory())).warnings).to.eql([]);
    await expectThroughSquid('hello', '-', () => run(`${install} hello`));
    expect(await succeed('plan', inventory())).to.include({ changed: false });

    await succeed('apply', inventory({ proxy: false }));
    expect((await run(settings)).stdout).to.equal(before);
    expect((await run(`${install} courier`, { reject: false })).exitCode).to.not.equal(0);
  });

  it("logs in for the package step and in root's shell, and keeps the password from other users", async () => {
    await lab.setProxyLogin('svc', PASSWORD);
    const given = inventory({ proxy: withLogin('svc', PASSWORD) });
    await succeed('apply', given);
    await expectThroughSquid('hello', 'svc', byStep('hello', given));
    await expectThroughSquid('courier', 'svc', () => run(`bash -lc '${install} courier'`));
    await run(`bash -lc 'curl -fsS https://www.corp.test/'`);

    const written = Object.keys(filesOf(system.node)).map((path) => `/${path}`.replace('//', '/'));
    const search = `setpriv --reuid ops --regid ops --init-groups xargs -d '\\n' grep -slF -e 'a%22b' -e 'a"b\\c'`;
    expect((await run(search, { input: written.join('\n'), reject: false })).stdout).to.equal('');
  });

  it('logs in with no variables when the login is exposed', async () => {
    await lab.setProxyLogin('svc', AS_IF_ENCODED);
    await succeed('apply', inventory({ proxy: withLogin('svc', AS_IF_ENCODED, { exposeCredentials: ['dnf'] }) }));
    await expectThroughSquid('hello', 'svc', () => run(`${install} hello`));
    // curl reads the same file as zypper.
    if (system === SUSE) await run(`curl -fsS -x ${lab.authProxyUrl} https://www.corp.test/`);
  });

  for (const [title, url, proxy, preparation = 'true'] of [
    ['a domain', DIRECT.byName, { noProxy: '.mirror.corp.test' }],
    ['a range', DIRECT.byAddress, {}],
    ['a range, with a login', DIRECT.byAddress, withLogin('svc', 'secret')],
    ...(system === SUSE ? [['a range, without libproxy', DIRECT.byAddress, {}, 'rm /usr/lib/*/libproxy.so*']] : []),
  ] as [string, string, object, string?][]) {
    it(`is passed by for a repository in ${title}`, async () => {
      await lab.setProxyLogin('svc', 'secret');
      await run(preparation);
      await system.addRepository('inner', `${url}/inner`);
      const given = inventory({ proxy });
      await succeed('apply', given);
      const since = lab.proxyLog().length;
      await succeed(['apply', ...packages(['hello', 'inner-tool'])], given);
      await logged('/hello-1-1.', since);
      expect(lab.proxyLog().slice(since).join('\n')).not.to.include(':8080');
      expect(await has('inner-tool')).to.equal(true);
      expect(await succeed('plan', given)).to.include({ changed: false });
    });
  }
}

// Debian has no subscription-manager. This reads rhsm.conf with its parser, and writes redhat.repo by its rules.
const REFRESH = `
from iniparse import SafeConfigParser
conf = SafeConfigParser(); conf.read('/etc/rhsm/rhsm.conf')
get = lambda key: conf.get('server', 'proxy_' + key)
keys = dict(name='rhel', baseurl=conf.get('rhsm', 'baseurl'), gpgcheck='0', proxy_username=get('user'), proxy_password=get('password'))
keys['proxy'] = get('hostname') and '%s://%s:%s' % (get('scheme'), get('hostname'), get('port'))
open('/etc/yum.repos.d/redhat.repo', 'w').write('[rhel]\\n' + ''.join('%s = %s\\n' % pair for pair in keys.items() if pair[1]))
`;

export function subscriptionManager() {
  const { run, has, inventory } = RHEL;
  const refresh = () => run('python3', { input: REFRESH });
  const read = async (path) => (await run(`cat ${path}`)).stdout;
  const CDN = 'https://packages.corp.test/rpm/inner';

  async function register(baseurl, hostname = '') {
    await RHEL.reset();
    const proxy = `proxy_hostname =${hostname}\nproxy_scheme = http\nproxy_port =\nproxy_user =\nproxy_password =\nno_proxy =`;
    const text = `[server]\nhostname = rhsm.corp.test\n${proxy}\n\n[rhsm]\nbaseurl = ${baseurl}`;
    await run('mkdir /etc/rhsm; cat >/etc/rhsm/rhsm.conf', { input: `${text}\n` });
    await refresh();
    return text;
  }

  async function expectStableInstall(given) {
    await succeed('apply', given);
    await refresh();
    expect(await succeed('plan', given)).to.include({ changed: false });
    await succeed(['apply', ...packages(['hello', 'inner-tool'])], given);
    expect([await has('hello'), await has('inner-tool')]).to.eql([true, true]);
  }

  it('is set in rhsm.conf, with an exposed login, and taken out again', async () => {
    const before = await register(CDN);
    await lab.setProxyLogin('svc', 'hunter2%41@:/#');
    const given = inventory({ proxy: withLogin('svc', 'hunter2%41@:/#', { exposeCredentials: ['dnf'] }) });
    expect((await provision('plan --full', given)).all)
      .to.include('proxy_hostname')
      .and.not.include('hunter2');
    await expectStableInstall(given);
    expect(await read('/etc/yum.repos.d/redhat.repo')).to.include(`proxy = ${lab.authProxyUrl}`);
    await succeed('apply', inventory({ proxy: false }));
    expect(await read('/etc/rhsm/rhsm.conf')).to.equal(before);
  });

  for (const [title, exposeCredentials] of Object.entries({ 'is not exposed': [], 'dnf would garble': ['dnf'] })) {
    it(`works with a login that ${title}, and keeps that out of rhsm.conf`, async () => {
      const before = await register(CDN);
      await lab.setProxyLogin('svc', PASSWORD);
      await expectStableInstall(inventory({ proxy: withLogin('svc', PASSWORD, { exposeCredentials }) }));
      expect(await read('/etc/rhsm/rhsm.conf')).to.equal(before);
    });
  }

  it('is passed by for an excluded Satellite, also after redhat.repo was written anew', async () => {
    await register(`${DIRECT.byName}/inner`);
    await expectStableInstall(inventory({ proxy: { noProxy: 'mirror.corp.test' } }));
    await run(`bash -lc 'dnf -y --refresh reinstall hello inner-tool'`);
  });

  it("leaves someone else's proxy in rhsm.conf, and names it", async () => {
    const before = await register(CDN, ' old.corp.test');
    expect(JSON.stringify((await succeed('apply', inventory())).warnings)).to.include('rhsm.conf:3 sets a proxy too');
    expect(await read('/etc/rhsm/rhsm.conf')).to.equal(before);
  });
}
