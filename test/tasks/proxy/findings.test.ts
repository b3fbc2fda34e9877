import { expect } from 'chai';
import { judgeUnits } from '../../../tasks/proxy/checks.ts';
import { parseFacts } from '../../../tasks/proxy/facts.ts';
import { judgeStaticPods } from '../../../tasks/proxy/static-pods.ts';
import { aptWarnings } from '../../../tasks/proxy/writers.ts';

describe("the facts of a node's proxy settings", () => {
  for (const [file, line, consumer] of [
    ['/etc/environment', 'https_proxy=http://old', 'environment'],
    ['/etc/systemd/system.conf', 'DefaultEnvironment="NO_PROXY=.old"', 'systemd'],
    ['/etc/systemd/system/k3s-agent.service.env', "HTTP_PROXY='http://old'", 'k3s'],
    ['/etc/default/rke2-server', 'CONTAINERD_HTTP_PROXY=http://old', 'rke2'],
    ['/etc/docker/daemon.json', '  "https-proxy": "http://old",', 'docker'],
    ['/etc/apt/apt.conf.d/99x', 'Acquire::http::Proxy "DIRECT";', 'apt'],
    ['/etc/dnf/dnf.conf', 'proxy = http://old', 'dnf'],
    ['/etc/rhsm/rhsm.conf', 'proxy_hostname = old', 'dnf'],
    ['/etc/rhsm/rhsm.conf', 'proxy_hostname ='],
    ['/etc/yum.repos.d/redhat.repo', 'proxy = http://old'],
    ['/etc/apt/apt.conf.d/99x', '// Acquire::http::Proxy "http://old";'],
    ['/etc/apt/apt.conf.d/99x', 'Acquire::http::Proxy::mirror.test "DIRECT";'],
    ['/etc/sysconfig/proxy', 'NO_PROXY="localhost, 127.0.0.1"'],
    ['/etc/default/kubelet', 'KUBELET_EXTRA_ARGS=--proxy-mode=ipvs'],
  ]) {
    it(`takes ${line.trim()} for ${consumer ? `a rival of ${consumer}` : 'no rival'}`, () => {
      expect(parseFacts(`${file}:3:${line}\n`).rivals).to.eql(consumer ? [{ consumer, place: `${file}:3` }] : []);
    });
  }

  it("passes over provision's own block", () => {
    const lines = [
      '# BEGIN provision proxy',
      'HTTP_PROXY="http://new"',
      '# END provision proxy',
      'HTTP_PROXY=http://old',
    ];
    const output = lines.map((line, index) => `/etc/environment:${index + 1}:${line}`).join('\n');
    expect(parseFacts(output).rivals).to.eql([{ consumer: 'environment', place: '/etc/environment:4' }]);
  });

  it('leaves a dnf repository that has a proxy of its own alone', () => {
    const lines = ['[a]', 'baseurl=http://a.test/$basearch', '[b]', 'baseurl=http://b.test', 'proxy=http://old'];
    const { dnfRepositories } = parseFacts(lines.map((line) => `/etc/yum.repos.d/x.repo:1:${line}`).join('\n'));
    expect(dnfRepositories).to.eql([{ file: '/etc/yum.repos.d/x.repo', id: 'a', host: 'a.test' }]);
  });

  it('counts redhat.repo to subscription-manager, whatever proxy that has written into it', () => {
    const lines = ['[a]', 'baseurl = https://satellite.test/a', 'proxy = http://old'];
    const facts = parseFacts(`has rhsm\n${lines.map((line) => `/etc/yum.repos.d/redhat.repo:1:${line}`).join('\n')}`);
    expect(facts).to.deep.include({ dnfRepositories: [], rhsmHosts: ['satellite.test'] });
  });

  it('leads to a warning for an exclusion that apt cannot express', () => {
    const facts = parseFacts('/etc/apt/sources.list:1:deb [trusted=yes] http://[2001:db8::9]/debian stable main');
    expect(aptWarnings({ facts, proxy: { noProxy: ['2001:db8::/64'] } }).join()).to.include(
      'cannot exempt 2001:db8::9',
    );
    expect(aptWarnings({ facts, proxy: { noProxy: [] } })).to.eql([]);
  });
});

describe('stale proxy values', () => {
  const wanted = new Map([
    ['HTTP_PROXY', 'http://svc:pw@proxy.test:3128'],
    ['NO_PROXY', 'a,b'],
  ]);
  const statusOf = (name, value) =>
    judgeStaticPods(
      `\0/m/pod.json\n${JSON.stringify({ spec: { containers: [{ env: [{ name, value }] }] } })}`,
      wanted,
    )[0].status;

  it('in a static pod are those that differ in more than order, a slash or a missing login', () => {
    expect([statusOf('NO_PROXY', 'b, a'), statusOf('HTTP_PROXY', 'http://proxy.test:3128/')]).to.eql(['ok', 'ok']);
    expect([statusOf('NO_PROXY', 'a'), statusOf('HTTP_PROXY', 'http://svc:old@proxy.test:3128')]).to.eql([
      'failed',
      'failed',
    ]);
  });

  it('are not looked for in a file that is no pod', () => {
    expect(judgeStaticPods('\0/m/notes\n{ not: [yaml', wanted)[0].status).to.equal('ok');
  });

  it('cannot be read from a process that has overwritten its environment', () => {
    const findings = judgeUnits('unit k3s\nunit etcd\nINVOCATION_ID=1\nNO_PROXY=a,b\n', wanted);
    expect(findings.map(({ status }) => status)).to.eql(['skipped', 'failed']);
    expect(findings[1].message).to.match(/another HTTP_PROXY$/);
  });
});

describe("the proxy's password in a pod's settings", () => {
  const url = 'http://svc:pw@proxy.test:3128';
  const pod = (name, value) => ({ spec: { containers: [{ env: [{ name, value }] }] } });
  const judged = (place, content) =>
    judgeStaticPods(
      `\0${place}\n${JSON.stringify(content)}`,
      new Map(Object.entries({ HTTP_PROXY: url, NO_PROXY: 'a,b' })),
    );
  const RKE2 = '/var/lib/rancher/rke2/agent/pod-manifests/etcd.yaml';

  it("is found in RKE2's manifests and in the Helm Jobs of k3s, and is never shown", () => {
    const job = { items: [{ metadata: { name: 'helm-install' }, spec: { template: pod('HTTP_PROXY', url) } }] };
    for (const findings of [judged(RKE2, pod('HTTP_PROXY', url)), judged('jobs', job)]) {
      expect(findings.map(({ status }) => status)).to.eql(['ok', 'failed']);
      expect(JSON.stringify(findings)).to.not.include(':pw@');
    }
  });

  it('is not mistaken for the ranges that RKE2 adds to NO_PROXY', () => {
    expect(judged(RKE2, pod('NO_PROXY', 'a,b,10.42.0.0/16')).map(({ status }) => status)).to.eql(['ok', 'ok']);
  });
});
