import { expect } from 'chai';
import { rhsmSettings } from '../../../tasks/proxy/formats.ts';
import { parseProxyUrl } from '../../../tasks/proxy/proxy-url.ts';
import { problemsOf, render, warningsOf } from '../../support/describe.ts';
import { inventoryWith, PROXY } from './inventory.ts';

const LOGIN = { username: 'svc', password: 'pw123' };
const filesWith = (proxy, facts?) => render(inventoryWith(proxy), { facts: { 'w-1': { proxy: facts } } })['w-1'];
const unitsIn = (files) => Object.keys(files).flatMap((path) => /([\w-]+)\.service\.d/.exec(path)?.[1] ?? []);
const facts = (changes) => ({
  sudo: true,
  apt: true,
  zypper: false,
  aptHosts: [],
  dnfRepositories: [],
  rivals: [],
  ...changes,
});

describe('a proxy URL', () => {
  for (const [typed, origin, username, password] of [
    ['proxy.test:3128', PROXY],
    [' HTTP://Proxy.Test:3128/ ', PROXY],
    ['http://proxy.test', 'http://proxy.test:80'],
    ['http://[2001:db8::2]:3128', 'http://[2001:db8::2]:3128'],
    ['http://svc:a%40b@proxy.test:3128', PROXY, 'svc', 'a@b'],
    ['http://CORP\\svc:p@ss/#:100%@proxy.test:3128', PROXY, 'CORP\\svc', 'p@ss/#:100%'],
  ]) {
    it(`may be typed as "${typed}"`, () => {
      expect(parseProxyUrl(typed)).to.eql({ origin, ...(username && { login: { username, password } }) });
    });
  }

  it('draws a warning with https://, and when only http has one', () => {
    expect(warningsOf(inventoryWith({ https: 'https://proxy.test:3128' })).join()).to.include(`you want ${PROXY}`);
    expect(warningsOf(inventoryWith({ https: undefined })).join()).to.include('images are pulled over https://');
  });
});

describe('the proxy section', () => {
  for (const [title, proxy, problem] of [
    ['SOCKS', { http: 'socks5://svc:pw123@proxy.test:1080' }, 'SOCKS and PAC files are not supported'],
    ['a PAC file', { http: 'http://wpad.test/proxy.pac' }, 'no path'],
    ['a port out of range', { http: 'http://svc:pw123@proxy.test:99999' }, 'expected a proxy URL'],
    ['no URL', { http: undefined, https: undefined, scope: 'runtime' }, 'write "proxy: false"'],
    ['half a login', { password: 'pw123' }, 'needs both'],
    ['two logins', { ...LOGIN, http: 'http://svc:pw123@proxy.test' }, 'Keep one of the two'],
    ['a colon in the user name', { ...LOGIN, username: 'svc:pw123' }, 'Put the password under "password"'],
    ['a tab in the user name', { ...LOGIN, username: 'CORP\tom' }, 'single quotes'],
    ['a login in a test URL', { testUrls: 'https://svc:pw123@a.test/' }, 'without a login'],
    ['a misspelt consumer', { consumers: { containrd: false } }, 'containerd'],
  ] as const) {
    it(`refuses ${title}, and shows no password`, () => {
      expect(problemsOf(inventoryWith(proxy)).join())
        .to.include(problem)
        .and.not.include('pw123');
    });
  }

  it('covers the whole node by default, and only runtimes with `scope: runtime`', () => {
    const runtime = filesWith({ scope: 'runtime' });
    expect(unitsIn(runtime).join(' ')).to.equal(
      'containerd crio docker k3s k3s-agent rke2-server rke2-agent k0scontroller k0sworker',
    );
    expect(Object.keys(filesWith({})).filter((path) => !(path in runtime))).to.have.members([
      '/etc/systemd/system/kubelet.service.d/provision-proxy.conf',
      '/etc/systemd/system/etcd.service.d/provision-proxy.conf',
      '/etc/systemd/system.conf.d/provision-proxy.conf',
      '/etc/profile.d/provision-proxy.sh',
      '/etc/environment',
      '/etc/sudoers.d/provision-proxy',
      '/etc/apt/apt.conf.d/90provision-proxy',
    ]);
  });

  it("puts a node's own switches over the inventory's, and those over the scope", () => {
    const inventory = inventoryWith({ scope: 'runtime', consumers: { kubelet: true, etcd: true } });
    inventory.nodes[0].proxy = false;
    inventory.nodes[1].proxy = { consumers: { etcd: false } };
    const files = render(inventory);
    expect(files['cp-1']).to.eql({});
    expect(unitsIn(files['w-1'])).to.include('kubelet').and.not.include('etcd');
    expect(problemsOf({ ...inventory, proxy: undefined }).join()).to.include('no top-level "proxy" section');
  });

  it("keeps the login to root's files, unless a consumer is listed", () => {
    const everything = facts({ zypper: true, dnfFile: '/etc/dnf/dnf.conf' });
    const holders = (proxy) =>
      Object.entries(filesWith(proxy, everything)).flatMap(([path, text]) => (text.includes('svc:') ? path : []));
    const rootOnly = ['/etc/provision/proxy.env', '/etc/apt/apt.conf.d/90provision-proxy', '/root/.curlrc'];
    expect(holders(LOGIN)).to.have.members(rootOnly);
    expect(holders({ ...LOGIN, exposeCredentials: 'dnf' })).to.have.members([...rootOnly, '/etc/dnf/dnf.conf']);
  });

  it('leaves /etc/environment out rather than have PAM cut a line', () => {
    const noProxy = Array.from({ length: 120 }, (_, index) => `198.51.100.${index}`);
    expect(filesWith({ noProxy }))
      .to.include.keys('/etc/profile.d/provision-proxy.sh')
      .and.not.include.keys('/etc/environment');
    expect(filesWith({ noProxy: noProxy.slice(0, 50) })['/etc/environment']).to.include('198.51.100.49');
  });

  it('exempts the repositories of apt and dnf that a domain or range excludes', () => {
    const hosts = ['mirror.corp.test', '192.0.2.9', 'deb.debian.org'];
    const dnfRepositories = hosts
      .map((host, index) => ({ file: '/etc/yum.repos.d/a.repo', id: `r${index}`, host }))
      .slice(1);
    const files = filesWith(
      { noProxy: '.corp.test' },
      facts({ aptHosts: hosts, dnfFile: '/etc/yum.conf', dnfRepositories }),
    );
    const apt = files['/etc/apt/apt.conf.d/90provision-proxy'];
    expect(hosts.map((host) => apt.includes(`https::Proxy::${host} "DIRECT"`))).to.eql([true, true, false]);
    expect(files['/etc/yum.repos.d/a.repo']).to.match(/^\[r1\]\n#.*\nproxy=_none_\n#.*\n$/);
  });

  describe('for dnf', () => {
    const rhel = (changes) => facts({ dnfFile: '/etc/dnf/dnf.conf', rhsmHosts: ['cdn.test'], ...changes });
    const VARIABLES = '/etc/provision/dnf.env';

    it("sets subscription-manager's keys, where a doubled % stands for one", () => {
      const files = filesWith({ ...LOGIN, exposeCredentials: 'dnf' }, rhel({}));
      expect(files).to.include.keys('/etc/rhsm/rhsm.conf');
      expect(rhsmSettings(parseProxyUrl('svc:50%25@proxy.test:3128'), [])).to.include({
        proxy_hostname: 'proxy.test',
        proxy_port: '3128',
        proxy_password: '50%%',
      });
      expect(files).not.to.include.keys(VARIABLES);
    });

    it('leaves it to the variables when its files cannot hold the login, or the exception for a Satellite', () => {
      for (const proxy of [LOGIN, { noProxy: 'cdn.test' }]) {
        const files = filesWith(proxy, rhel({ dnfDirectHosts: ['own.test'] }));
        expect(Object.keys(files).filter((path) => /(dnf|rhsm)\.conf/.test(path))).to.eql([]);
        expect(files[VARIABLES]).to.include(',own.test');
      }
    });
  });
});
