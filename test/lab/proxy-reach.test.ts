import { expect } from 'chai';
import { provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { mainPids, spare } from './support/nodes.ts';
import { failureOf, inLoginShell, overSsh, startStandIns, variablesHeldBy } from './support/proxy.ts';
import { expectThroughSquid, inventoryWith, lab, NODE, restartsOf } from './support/proxy-clients.ts';

describe('the proxy, in its reach [long]', () => {
  beforeEach(() => lab.reset([NODE]));

  it('stops at the runtime with `scope: runtime`', async () => {
    await succeed('apply', inventoryWith({ scope: 'runtime' }));
    await expectThroughSquid('containerd');
    const elsewhere = 'env; sudo env; systemctl show-environment; apt-config dump | grep 192.0.2; cat /etc/environment';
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
});

describe("the proxy, beside others' settings [long]", () => {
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
