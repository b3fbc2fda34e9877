// The node's script runs on a scratch folder in place of `/`, and asks only servers that these tests have started.
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:tls';
import { expect } from 'chai';
import { execa } from 'execa';
import { formatText } from '../../lib/cli/output.ts';
import { prometheusText } from '../../lib/cli/views/prometheus.ts';
import { statusLines } from '../../lib/cli/views/status.ts';
import { judgeUpkeep, upkeepReader } from '../../lib/project/upkeep.ts';
import { PLACES } from '../../tasks/cluster-certificates/places.ts';
import { readClusterCertificates } from '../../tasks/cluster-certificates/read.ts';
import { makeAuthority } from '../support/pki.ts';
import { scratchFolder } from '../support/scratch.ts';

const PKI = 'etc/kubernetes/pki';
const DAY_MS = 86_400_000;

describe("the cluster's own certificates", () => {
  let good, other, expired;
  const servers = [];
  const text = (path) => readFileSync(path, 'utf8');
  before(() => {
    const authority = makeAuthority('kubernetes');
    const issue = (...args) => {
      const { certificate, key } = authority.issue(...args);
      return { cert: text(certificate), key: text(key) };
    };
    [good, other, expired] = [issue('good'), issue('other'), issue('expired', { isExpired: true })];
  });
  afterEach(() => servers.splice(0).forEach((server) => server.close()));

  const kubeconfig = ({ cert, key }) => ({
    users: [{ name: 'me', user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) } }],
  });

  /** `serving` maps a node's ports to what they show. */
  async function look(files, serving = {}, prepare = (_root, _ports) => {}) {
    const root = scratchFolder(files);
    const ports = {};
    for (const [port, identity] of Object.entries(serving)) {
      const server = createServer(identity, (socket) => socket.on('error', () => {}).end()).listen(0, '127.0.0.1');
      servers.push(server);
      await once(server, 'listening');
      ports[port] = server.address().port;
    }
    prepare(root, ports);
    const moved = PLACES.map(({ pattern, unless, manifest, port, ...rest }) => ({
      ...rest,
      pattern: root + pattern,
      unless: unless && root + unless,
      manifest: manifest && root + manifest,
      port: ports[port],
    }));
    const question = readClusterCertificates({ address: '127.0.0.1' }, moved);
    const { stdout } = await execa('sh', { input: question.scripts[0] });
    const judged = judgeUpkeep([{ name: 'n-1', value: [question.parse([Buffer.from(stdout)]), false] }]);
    return { ...JSON.parse(JSON.stringify(judged).replaceAll(root, '')), sent: stdout };
  }
  const listed = ({ clusterCertificates }) =>
    clusterCertificates.map(({ path, subject }) => `${path} ${subject.slice(10)}`);

  it("are found in kubeadm's files, however a kubeconfig file was saved", async () => {
    const found = await look({
      [`${PKI}/apiserver.crt`]: `A note\r\n${(good.cert + other.cert).replaceAll('\n', '\r\n')}`,
      [`${PKI}/apiserver-old.crt`]: expired.cert,
      'etc/kubernetes/admin.conf': kubeconfig(good),
      'etc/kubernetes/super-admin.conf': JSON.stringify(kubeconfig(other)),
      'etc/kubernetes/controller-manager.conf': `# client-certificate-data: ${btoa(expired.cert)}\r\n    client-certificate-data: "${btoa(good.cert)}"\r\n`,
      'etc/kubernetes/scheduler.conf': { users: [{ user: { 'client-certificate': 'own.pem' } }] },
      'etc/kubernetes/own.pem': other.cert,
      'etc/kubernetes/kubelet.conf': { users: [{ user: { token: 'none' } }] },
    });
    expect(listed(found)).to.eql([
      `/${PKI}/apiserver.crt good`,
      '/etc/kubernetes/admin.conf good',
      '/etc/kubernetes/super-admin.conf other',
      '/etc/kubernetes/controller-manager.conf good',
      '/etc/kubernetes/own.pem other',
    ]);
    expect([found.problems, found.warnings]).to.eql([[], []]);
  });

  it('count once where a link or a kubeconfig file leads to them too', async () => {
    const current = 'var/lib/kubelet/pki/kubelet-client-current.pem';
    const files = {
      'etc/kubernetes/ssl/ca.crt': good.cert,
      [current]: other.cert + other.key,
      'etc/kubernetes/kubelet.conf': `    client-certificate: ../../${current}\n`,
    };
    const found = await look(files, {}, (root) => symlinkSync('ssl', `${root}/${PKI}`));
    expect(listed(found)).to.eql([`/${PKI}/ca.crt good`, `/${current} other`]);
  });

  it('leave the node without their keys, even from a file that is cut off', async () => {
    const cut = good.cert.slice(0, good.cert.indexOf('-----END'));
    const found = await look({
      'var/lib/kubelet/pki/kubelet-client-current.pem': good.key + good.cert,
      [`${PKI}/ca.crt`]: cut + good.key + '-----END CERTIFICATE-----\n',
      'etc/kubernetes/admin.conf': kubeconfig({ cert: good.cert + good.key, key: good.key }),
    });
    for (const secret of [good.key.split('\n')[1], btoa(good.key).slice(40, 100)])
      expect(found.sent).to.not.include(secret);
    expect(found.clusterCertificates).to.have.length(2);
    expect(found.warnings).to.eql([`on n-1, /${PKI}/ca.crt holds no certificate that can be read. Restore that file.`]);
  });

  for (const [kind, path, port, remedy] of [
    ['kubeadm', `${PKI}/apiserver.crt`, 6443, 'renew-certificates.yaml'],
    ['the kubelet', 'var/lib/kubelet/pki/kubelet-server-current.pem', 10_250, 'kubectl get csr'],
    ['k3s', 'var/lib/rancher/k3s/server/tls/serving-kube-apiserver.crt', 6444, 'Restart k3s'],
    ['RKE2', 'var/lib/rancher/rke2/agent/serving-kubelet.crt', 10_250, 'Restart rke2'],
    ['k0s', 'var/lib/k0s/pki/server.crt', 6443, 'Restart k0scontroller'],
  ]) {
    it(`are a problem if ${kind} serves an expired one, although its file is new`, async () => {
      const { clusterCertificates, problems, warnings } = await look({ [path]: good.cert }, { [port]: expired });
      expect(clusterCertificates).to.have.length(1);
      expect(clusterCertificates[0].served).to.include({ expires: '2021-01-01', matchesFile: false });
      expect(problems[0].message).to.match(/^the certificate on port \d+ on n-1 expired on 2021-01-01$/);
      expect(problems[0].remedy).to.include(remedy);
      expect(warnings[0]).to.include(`serves another certificate than /${path}`);
    });
  }

  it("are compared with the port in the API server's manifest", async () => {
    const manifest = 'etc/kubernetes/manifests/kube-apiserver.yaml';
    const files = { [`${PKI}/apiserver.crt`]: good.cert, [manifest]: '' };
    const found = await look(files, { 6443: other, 8443: good }, (root, ports) =>
      writeFileSync(`${root}/${manifest}`, `    - kube-apiserver\n    - --secure-port=${ports[8443]}\n`),
    );
    expect(found.clusterCertificates[0].served.matchesFile).to.equal(true);
  });

  it('include the one that k3s makes for its own listener, which is in no file', async () => {
    const files = { 'var/lib/rancher/k3s/server/tls/serving-kube-apiserver.crt': good.cert };
    const found = await look(files, { 6443: other, 6444: good });
    expect([listed(found)[1], found.warnings]).to.eql(['undefined other', []]);
  });

  it("leave out the kubelet's self-signed one once it has a signed one", async () => {
    const pki = 'var/lib/kubelet/pki';
    const found = await look({
      [`${pki}/kubelet.crt`]: expired.cert,
      [`${pki}/kubelet-server-current.pem`]: good.cert,
    });
    expect([found.clusterCertificates.length, found.problems]).to.eql([1, []]);
  });

  /** A file of that name that has so many days left of its life. */
  const dated = (name, days, { life = 365, isSelfSigned = false } = {}) => {
    const place = PLACES.find(({ pattern }) => pattern.endsWith(name));
    const [validFrom, validTo] = [days - life, days].map((day) => new Date(Date.now() + day * DAY_MS).toUTCString());
    return { place, path: place.pattern, inFile: { subject: name, validFrom, validTo, isSelfSigned } };
  };

  for (const [title, found, expected] of [
    ['has 31 days left', dated('admin.conf', 31), [0, 0]],
    ['has 29 days left', dated('admin.conf', 29), [0, 1]],
    ['expired an hour ago', dated('admin.conf', -0.04), [1, 0]],
    ['the kubelet will rotate in time', dated('client-current.pem', 3, { life: 7 }), [0, 0]],
    ['the kubelet should have rotated', dated('client-current.pem', 0.5, { life: 7 }), [0, 1]],
    ["has expired, and is the kubelet's self-signed one", dated('kubelet.crt', -9, { isSelfSigned: true }), [0, 1]],
    ['has expired, and a CA has signed for the kubelet', dated('kubelet.crt', -9), [1, 0]],
  ] as const) {
    it(`give ${expected[0]} problems and ${expected[1]} warnings for one that ${title}`, () => {
      const { problems, warnings } = judgeUpkeep([{ name: 'n-1', value: [[found], false] }]);
      expect([problems.length, warnings.length]).to.eql(expected);
    });
  }

  describe('in the output of status', () => {
    const names = Array.from({ length: 250 }, (_, index) => `w-${index}`);
    const statusOf = (more = {}) => ({
      ok: false,
      vips: [],
      backends: [],
      drained: [],
      certificates: [],
      pending: [],
      maintenance: { mode: 'unknown', on: [], off: [] },
      nodes: [...names.map((name) => ({ name })), { name: 'lost', error: { message: 'no route' } }],
      ...judgeUpkeep(
        names.map((name, index) => ({
          name,
          value: [[dated('client-current.pem', index === 7 ? -3 : -1)], [true, 'Install it.'][index] ?? false],
        })),
      ),
      ...more,
    });

    it('take one line and one error for 250 nodes', () => {
      const lines = statusLines(statusOf()).map((line) => formatText(line));
      const own = lines.filter((line) => line.includes('kubelet-client'));
      expect(own).to.have.length(2);
      expect(own[0]).to.match(/expired \S+ +250 nodes, first w-7$/);
      expect(own[1]).to.match(/on w-7 expired on \S+, and 249 more on 249 nodes too$/);
      expect(lines.join('\n')).to.match(/Reboots\n +required +w-0\n +unknown +w-1: Install it\./);
    });

    it('are metrics that say nothing of what is unknown, and repeat no series', () => {
      const certificates = ['2030-01-01', '2031-01-01'].map((expires) => ({
        subject: 'O=a\\, "b"',
        expires,
        nodes: ['w-0'],
      }));
      const lines = prometheusText(statusOf({ certificates }), 'prod').split('\n');
      const of = (name) => lines.filter((line) => line.startsWith(`provision_${name}{`));
      expect(of('certificate_expiry_timestamp_seconds')).to.eql([
        'provision_certificate_expiry_timestamp_seconds{cluster="prod",node="w-0",subject="O=a\\\\, \\"b\\""} 1893456000',
      ]);
      expect(of('node_reboot_required')).to.have.length(249);
      expect(of('node_up').at(-1)).to.equal('provision_node_up{cluster="prod",node="lost"} 0');
    });
  });

  it('are read once a minute under --watch', () => {
    let now = 0;
    const [read, node] = [upkeepReader(() => now), { address: '192.0.2.1' }];
    read(node).parse([Buffer.from(''), Buffer.from('\n0')]);
    now = 59_000;
    expect([read(node).scripts, read(node).parse([])]).to.eql([[], [[], true]]);
    now = 61_000;
    expect(read(node).scripts).to.have.length(2);
  });
});
