import { expect } from 'chai';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { mainPids, spare } from './support/nodes.ts';
import {
  failureOf,
  freshUrl,
  inLoginShell,
  logged,
  overSsh,
  proxyInventory,
  SITE,
  startStandIns,
  variablesHeldBy,
  withLogin,
} from './support/proxy.ts';

const lab = attachLab();
const NODE = 'w-1';
const { address } = lab.node(NODE);
const UNITS = 'crio docker kubelet etcd k3s k3s-agent rke2-server rke2-agent k0scontroller k0sworker'.split(' ');
const PUBLIC = ['systemd', 'shell', 'environment', 'sudo'];
const inventoryWith = (proxy) => proxyInventory([NODE], { proxy });
const restartsOf = (report) => changesOf(report, NODE).filter((change) => change.startsWith('restart'));
const read = async (path) => (await lab.exec(NODE, `cat ${path}`)).stdout;

// Each makes one request as its consumer would, and gives what to look for in Squid's log.
const fetching = (run, site?) => async () => {
  const url = freshUrl(site);
  await run(url);
  return url;
};
const CLIENTS = {
  containerd: async () => {
    expect(await lab.pull(NODE)).to.include({ ok: true });
    return 'registry.corp.test/v2/lab/tiny/manifests/1';
  },
  apt: async () => {
    await lab.exec(NODE, 'rm -rf /var/lib/apt/lists/*; apt-get update --error-on=any');
    return 'packages.corp.test/./Packages';
  },
  "curl in root's shell": fetching((url) => lab.exec(NODE, `bash -lc 'curl -fsS ${url}'`)),
  'any systemd service': fetching((url) => lab.exec(NODE, `systemd-run --quiet --wait curl -fsS ${url}`)),
  'curl in a login shell': fetching((url) => inLoginShell(NODE, `curl -fsS ${url}`)),
  'wget in a login shell': fetching((url) => inLoginShell(NODE, `wget -nv -O- ${url}`)),
  'wget over plain HTTP': fetching((url) => inLoginShell(NODE, `wget -nv -O- ${url}`), 'http://www.corp.test'),
  'a command over SSH': fetching((url) => overSsh(NODE, `curl -fsS ${url}`)),
  sudo: fetching((url) => inLoginShell(NODE, `sudo curl -fsS ${url}`)),
};

async function expectThroughSquid(client, user = '-') {
  const since = lab.proxyLog().length;
  expect(await logged(await CLIENTS[client](), since), client).to.eql({ client: address, status: 200, user });
}

describe('the proxy', () => {
  describe('through its life on one node', () => {
    const theirs = 'EDITOR=vi\nLANG="C.UTF-8"';
    const login = withLogin('svc@corp', `a$B('c"#%41 @:/\\é!*`);
    let otherPid;

    before(async () => {
      await lab.reset([NODE, 'cp-1']);
      await lab.exec(NODE, 'cat >/etc/environment', { input: `${theirs}\n` });
      otherPid = await mainPids(lab, NODE, ['backend', 'ssh']);
      expect(restartsOf(await succeed('apply', inventoryWith({})))).to.eql(['restart containerd']);
    });

    for (const client of Object.keys(CLIENTS)) it(`carries ${client}`, () => expectThroughSquid(client));

    it('gives the runtime both letter cases, and restarts nothing else', async () => {
      const held = await variablesHeldBy(NODE, 'containerd');
      expect(held).to.include({ HTTP_PROXY: lab.proxyUrl, http_proxy: lab.proxyUrl, no_proxy: held.NO_PROXY });
      expect(held.NO_PROXY.split(',')).to.include.members(['10.96.0.0/12', '10.32.0.0/18', '.svc']);
      expect(await mainPids(lab, NODE, ['backend', 'ssh'])).to.eql(otherPid);
    });

    it('lets cluster traffic pass it by', async () => {
      const since = lab.proxyLog().length;
      const api = `${lab.node('cp-1').address}:6443`;
      expect((await inLoginShell(NODE, `curl -ksS https://${api}/`)).stdout).to.equal('cp-1:6443');
      expect((await inLoginShell(NODE, 'wget -qO- http://localhost/')).stdout).to.equal('w-1:80');
      // Only the backend itself has a certificate that names no address.
      expect((await lab.pull(NODE, `${api}/lab/tiny:1`)).message).to.include('IP SANs');
      await expectThroughSquid('curl in a login shell');
      expect(lab.proxyLog().slice(since).join('\n')).not.to.match(/6443|localhost/);
    });

    it("changes no byte the second time, and keeps others' lines in /etc/environment", async () => {
      const before = lab.snapshot(NODE);
      expect(await succeed('apply', inventoryWith({}))).to.include({ changed: false });
      expect(lab.snapshot(NODE)).to.eql(before);
      expect(await read('/etc/environment')).to.include(theirs);
    });

    it('replaces the old proxy everywhere, and keeps the login to root', async () => {
      await lab.setProxyLogin(login.username, login.password);
      const { all, exitCode } = await provision('apply', inventoryWith(login));
      expect(exitCode, all).to.equal(0);
      expect(all).to.match(/without its login.*systemd, shell, environment, sudo.*proxy\.exposeCredentials/);
      expect(all).not.to.match(/a\$B|a%24B/);
      for (const client of ['containerd', 'apt', "curl in root's shell"]) await expectThroughSquid(client, 'svc@corp');

      const { stdout } = await lab.exec(
        NODE,
        'grep -rl 192.0.2.2:3128 /etc; systemctl show-environment | grep 3128; true',
      );
      expect(stdout).to.equal('');
      const visible =
        'grep -rsl a%24B /etc /var/lib /var/log /run; env; systemctl show-environment; systemctl show containerd';
      expect((await inLoginShell(NODE, visible)).stdout)
        .to.include(':3129')
        .and.not.match(/a%+24B|^\//m);
      await inLoginShell(NODE, 'apt-cache policy');
    });

    it('gives the login to the other consumers on request, without a restart', async () => {
      const inventory = inventoryWith({ ...login, exposeCredentials: PUBLIC });
      expect((await provision('plan', inventory)).all)
        .to.include('HTTP_PROXY=http://********@192.0.2.2:3129')
        .and.not.match(/24B|a\$B/);
      const report = await succeed('apply', inventory);
      expect([restartsOf(report), report.notes]).to.eql([[], []]);
      for (const client of Object.keys(CLIENTS)) await expectThroughSquid(client, 'svc@corp');
    });

    it('is in place for units that are installed later', async () => {
      await succeed('apply', inventoryWith({ ...login, consumers: { systemd: false } }));
      const url = freshUrl();
      await startStandIns(NODE, UNITS, `curl -fsS ${url}%N.`);
      for (const unit of UNITS) expect(await logged(`${url}${unit}.`)).to.include({ status: 200, user: 'svc@corp' });
      await lab.exec(NODE, `systemctl stop ${UNITS.join(' ')}`);
    });

    it('goes from files and processes with `proxy: false`, but not when the section is left out', async () => {
      await succeed('apply', inventoryWith(login));
      expect(await succeed('apply', { ...inventoryWith({}), proxy: undefined })).to.include({ changed: false });
      expect(restartsOf(await succeed('apply', inventoryWith(false)))).to.eql(['restart containerd']);
      expect(await variablesHeldBy(NODE, 'containerd')).to.eql({});
      const left =
        "grep -rl 192.0.2.2: /etc; find /etc -name '*provision*proxy*'; systemctl show-environment | grep -i proxy";
      expect((await lab.exec(NODE, `${left}; true`)).stdout).to.equal('');
      expect(await read('/etc/environment')).to.equal(theirs);
    });
  });

  describe('with awkward logins [long]', () => {
    before(() => lab.reset([NODE]));
    const punctuation = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';

    for (const password of [punctuation, ' %h%%25%2 $(id) ${HOME} ', 'пароль 密码🔑', 'x'.repeat(200)]) {
      it(`carries every consumer with ${JSON.stringify(password.slice(0, 40))}`, async () => {
        await lab.setProxyLogin('svc', password);
        await succeed('apply', inventoryWith(withLogin('svc', password, { exposeCredentials: PUBLIC })));
        for (const client of Object.keys(CLIENTS)) await expectThroughSquid(client, 'svc');
      });
    }

    it('refuses a control character, with nothing changed', async () => {
      const before = lab.snapshot(NODE);
      const { all, exitCode } = await provision('apply', inventoryWith(withLogin('svc', 'a\tb')));
      expect(exitCode, all).to.equal(2);
      expect(all).to.include('control character');
      expect(lab.snapshot(NODE)).to.eql(before);
    });

    it('takes a domain account from a Secret, and gives sudo alone the login', async () => {
      await lab.setProxyLogin('CORP\\svc', 'p@ss/#1');
      const url = lab.authProxyUrl.replace('//', '//CORP\\svc:p@ss/#1@');
      const secret = { kind: 'Secret', data: { HTTP_PROXY: btoa(url) }, stringData: { https_proxy: url } };
      const proxy = { fromSecret: 'secret.yaml', exposeCredentials: ['sudo'] };
      await succeed('apply', inventoryFile({ ...inventoryWith({}), proxy }, { 'secret.yaml': secret }));
      for (const client of ['containerd', 'apt', 'sudo'])
        expect(await logged(await CLIENTS[client]())).to.include({ status: 200 });
      expect((await inLoginShell(NODE, `curl -sS ${SITE}`, { reject: false })).stderr).to.include('407');
      // The limit that the docs state.
      await lab.exec(NODE, "echo 'session required pam_env.so readenv=1' >>/etc/pam.d/sudo");
      expect((await inLoginShell(NODE, 'sudo printenv https_proxy')).stdout).to.equal(lab.authProxyUrl);
    });
  });

  describe('in its reach [long]', () => {
    beforeEach(() => lab.reset([NODE]));

    it('stops at the runtime with `scope: runtime`', async () => {
      await succeed('apply', inventoryWith({ scope: 'runtime' }));
      await expectThroughSquid('containerd');
      const elsewhere =
        'env; sudo env; systemctl show-environment; apt-config dump | grep 192.0.2; cat /etc/environment';
      expect((await inLoginShell(NODE, `${elsewhere}; true`)).stdout).not.to.include(lab.proxyUrl);
    });

    it('restarts only the running unit whose switch changed', async () => {
      const consumers = { systemd: false };
      await succeed('apply', inventoryWith({ consumers }));
      await startStandIns(NODE, ['kubelet']);
      const before = await mainPids(lab, NODE, ['containerd']);
      const inventory = inventoryWith({ consumers });
      inventory.nodes[0].proxy = { consumers: { kubelet: false, docker: false } };
      expect(restartsOf(await succeed('apply', inventory))).to.eql(['restart kubelet']);
      expect(await variablesHeldBy(NODE, 'kubelet')).to.eql({});
      expect(await mainPids(lab, NODE, ['containerd'])).to.eql(before);
    });

    it('changes nothing on a node when a worker is added', async () => {
      const inventory = inventoryWith({});
      await succeed('apply', inventory);
      inventory.nodes.push(spare(lab, 'w-3'));
      expect(statusesOf(await succeed(`apply --hosts ${NODE}`, inventory))).to.eql({ [NODE]: 'unchanged' });
    });

    it('hands a list of 254 addresses to services and shells whole, and none of it to PAM', async () => {
      const noProxy = Array.from({ length: 254 }, (_, index) => `198.51.100.${index + 1}`);
      const { warnings } = await succeed('apply', inventoryWith({ noProxy }));
      expect(JSON.stringify(warnings)).to.include('/etc/environment gets no proxy');
      const { NO_PROXY } = await variablesHeldBy(NODE, 'containerd');
      expect(NO_PROXY.split(',')).to.include.members(noProxy);
      expect((await inLoginShell(NODE, 'sudo printenv no_proxy')).stdout).to.equal(NO_PROXY);
      expect((await lab.exec(NODE, 'systemd-run --quiet --pipe printenv no_proxy')).stdout).to.equal(NO_PROXY);
      expect((await overSsh(NODE, 'env')).stdout).not.to.match(/_proxy/i);
    });

    it('lets apt reach a repository in an excluded domain directly', async () => {
      await succeed('apply', inventoryWith({}));
      await lab.exec(
        NODE,
        `echo '127.0.0.1 repo.inner.test' >>/etc/hosts; echo 'deb [trusted=yes] http://repo.inner.test/ ./' >/etc/apt/sources.list`,
      );
      const update = async () => (await lab.exec(NODE, 'apt-get update 2>&1; true')).stdout;
      expect(await update()).to.include('403');
      await succeed('apply', inventoryWith({ noProxy: '*.inner.test' }));
      expect(await update())
        .to.include('Get:1 http://repo.inner.test')
        .and.not.include('403');
    });

    it('writes the settings of dnf and zypper into their layouts, and takes them out again', async () => {
      const files = {
        '/etc/dnf/dnf.conf': '[main]\ngpgcheck=1\n[extra]\nenabled=0',
        '/etc/yum.repos.d/corp.repo':
          '[inner]\nbaseurl=https://repo.inner.test/$releasever\n[outer]\nbaseurl=https://packages.corp.test/',
        '/etc/sysconfig/proxy': 'PROXY_ENABLED="no"\nHTTP_PROXY=""\nNO_PROXY="localhost, 127.0.0.1"',
      };
      await lab.exec(NODE, 'mkdir /etc/{dnf,yum.repos.d,sysconfig,zypp}');
      for (const [path, text] of Object.entries(files)) await lab.exec(NODE, `cat >${path}`, { input: `${text}\n` });
      await lab.setProxyLogin('svc', 'a"b\\c%41');
      const inventory = inventoryWith(withLogin('svc', 'a"b\\c%41', { noProxy: '.inner.test' }));
      expect((await succeed('apply', inventory)).warnings).to.eql([]);
      expect(await succeed('plan', inventory)).to.include({ changed: false });

      const settings = async (path) => (await read(path)).replaceAll(/^#.*\n?/gm, '');
      expect(await settings('/etc/dnf/dnf.conf')).to.include(`gpgcheck=1\nproxy=${lab.authProxyUrl}\n[extra]`);
      expect(await settings('/etc/yum.repos.d/corp.repo')).to.equal(
        files['/etc/yum.repos.d/corp.repo'].replace('[outer]', 'proxy=_none_\n$&'),
      );
      // curl reads the login from the same file as zypper.
      const url = freshUrl();
      await lab.exec(NODE, `. /etc/sysconfig/proxy; [ $PROXY_ENABLED = yes ] && curl -fsS -x "$HTTPS_PROXY" ${url}`);
      expect(await logged(url)).to.include({ status: 200, user: 'svc' });

      await succeed('apply', inventoryWith(false));
      for (const [path, text] of Object.entries(files)) expect(await read(path)).to.equal(text);
      await lab.exec(NODE, '[ ! -e /root/.curlrc ]');
    });
  });

  describe("beside others' settings [long]", () => {
    const folder = '/etc/systemd/system/containerd.service.d';
    const loadTheirs = (dropIn) =>
      lab.exec(
        NODE,
        `mkdir -p ${folder}; echo HTTPS_PROXY=http://old:hunter2@192.0.2.2:3130 >/etc/site.env
        printf '[Service]\\nEnvironmentFile=-/etc/site.env\\n' >${folder}/${dropIn}; systemctl daemon-reload`,
      );
    beforeEach(() => lab.reset([NODE]));

    it('names each by file and line, without its value', async () => {
      await loadTheirs('10-site.conf');
      await lab.exec(
        NODE,
        `printf '[Service]\\nEnvironment="HTTP_PROXY=http://old:hunter2@old.test"\\n' >${folder}/http-proxy.conf
        echo 'Acquire::http::Proxy "http://old.test";' >/etc/apt/apt.conf
        echo 'export no_proxy=old.test' >/etc/profile.d/site.sh`,
      );
      const { all } = await provision('plan', inventoryWith({}));
      for (const [place, consumer] of [
        ['http-proxy.conf:2', 'containerd'],
        ['/etc/site.env:1', 'containerd'],
        ['/etc/apt/apt.conf:1', 'apt'],
        ['site.sh:1', 'shell'],
      ])
        expect(all).to.match(new RegExp(`${place} sets a proxy too.*consumers.${consumer}: false`));
      expect(all).not.to.include('hunter2');
    });

    it('undoes the change when the restarted process turns out to hold theirs', async () => {
      await loadTheirs('zz-site.conf');
      const report = await provisionJson('apply', inventoryWith({}));
      expect(statusesOf(report)).to.eql({ [NODE]: 'rolled-back' });
      expect(failureOf(report)).to.include('another HTTPS_PROXY').and.include('systemctl cat containerd');
      expect(await variablesHeldBy(NODE, 'containerd')).to.have.keys('HTTPS_PROXY');
    });
  });
});
