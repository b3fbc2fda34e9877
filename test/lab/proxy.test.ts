import { expect } from 'chai';
import { provision, succeed } from '../support/cli.ts';
import { mainPids } from './support/nodes.ts';
import { freshUrl, inLoginShell, logged, startStandIns, variablesHeldBy, withLogin } from './support/proxy.ts';
import {
  CLIENTS,
  expectThroughSquid,
  inventoryWith,
  lab,
  NODE,
  PUBLIC,
  read,
  restartsOf,
} from './support/proxy-clients.ts';

const UNITS = 'crio docker kubelet etcd k3s k3s-agent rke2-server rke2-agent k0scontroller k0sworker'.split(' ');

describe('the proxy, through its life on one node', () => {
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

  it('has nothing to say of the login in a plan that changes nothing', async () => {
    expect(await succeed('plan', inventoryWith(login))).to.deep.include({ changed: false, notes: [] });
  });

  it('gives the login to the other consumers on request, without a restart', async () => {
    const inventory = inventoryWith({ ...login, exposeCredentials: PUBLIC });
    expect((await provision('plan --full', inventory)).all)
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
