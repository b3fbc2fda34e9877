// `status`, renew-certificates.yaml and etcd-snapshot.yaml on a real cluster.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { expect } from 'chai';
import { execa } from 'execa';
import { provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { KUBECTL_ENV, kubectl, kubernetes, PROGRAMS, removeCluster } from './harness/cluster/index.ts';
import { attachLab, describeWith, labInventory, waitFor } from './harness/index.ts';
import { describeFigures, setUpCluster, underKubectl } from './support/kubernetes.ts';
import { balancerInventory, setUpBalancers } from './support/nodes.ts';
import { playbook } from './support/playbooks.ts';
import { checkMetrics, promtool } from './support/promtool.ts';
import { answersOf, BUSINESS } from './support/traffic.ts';

const lab = attachLab();
const inventory = labInventory(lab);
const CONTROL_PLANES = ['cp-1', 'cp-2', 'cp-3'];
const PKI = '/etc/kubernetes/pki';
const RESTARTED = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
const ETCDCTL = `etcdctl --cacert ${PKI}/etcd/ca.crt --cert ${PKI}/etcd/peer.crt --key ${PKI}/etcd/peer.key`;
const SLOWLY = { timeout: 120_000, longestPause: 1000 };

const on = async (name, script) => (await lab.exec(name, script)).stdout;
const onEach = (script, names = CONTROL_PLANES) => Promise.all(names.map((name) => on(name, script)));
const units = (pods) => pods.map((pod) => `static-pod@${pod}`).join(' ');
const pidsOf = async (pods) => (await onEach(`systemctl show -P MainPID ${units(pods)}`)).join(' ').split(/\s+/);
const files = () => onEach('find /etc/kubernetes -type f | sort | xargs sha256sum');
const healthy = () => waitFor('a healthy cluster', () => succeed('status', inventory), SLOWLY);
const varsOf = (vars) => Object.entries(vars).flatMap(([name, value]) => ['--var', `${name}=${String(value)}`]);
const textOf = ({ nodes }) => nodes.flatMap(({ error = [], output = [] }) => [error, output].flat()).join('\n');

function renew(vars = {}, flags = [], run = succeed) {
  const all = varsOf({ drain_timeout: 1, stop_timeout: 3, ...vars });
  return run(['apply', '--playbook', 'renew-certificates.yaml', ...all, ...flags], inventory, { env: KUBECTL_ENV });
}

/** As a client on another machine sees it. */
function servedBy(name, port) {
  return new Promise((resolve, reject) => {
    const socket = connect({ host: lab.node(name).address, port, rejectUnauthorized: false }, () => {
      resolve(socket.getPeerCertificate().fingerprint256);
      socket.destroy();
    }).on('error', reject);
  });
}
const served = () =>
  Promise.all(CONTROL_PLANES.flatMap((name) => [6443, 2379, 2380].map((port) => servedBy(name, port))));

/** Runs `work` while the node is broken in some way. */
async function broken(name, breaking, mending, work) {
  await on(name, breaking);
  try {
    return await work();
  } finally {
    await on(name, mending);
  }
}

/** A program of that name comes first in the node's PATH. */
const withWrapper = (name, program, script, work) => {
  const path = `/usr/local/sbin/${program}`;
  return broken(name, `cat >${path} <<'END'\n#!/bin/sh\n${script}\nEND\nchmod +x ${path}`, `rm ${path}`, work);
};

describe('a command with `drain` [long]', () => {
  before(async () => {
    await setUpBalancers(lab);
    await waitFor('healthy balancers', () => succeed('status --hosts balancers', balancerInventory(lab)));
  });

  it('runs while its node gets no requests, which come back even after a failure', async () => {
    const cmd = `for n in 1 2 3 4 5 6; do curl -fsS http://${BUSINESS}/; echo; done | grep . | sort -u >/run/answers; {{ end }}`;
    const flags = playbook([{ hosts: 'w-1', tasks: [{ command: { cmd, drain: true } }] }]);
    for (const [end, status] of [
      ['exit 0', 'changed'],
      ['exit 1', 'rolled-back'],
    ]) {
      const report = await provisionJson(['apply', ...flags, '--var', `end=${end}`], balancerInventory(lab));
      expect(statusesOf(report)['w-1'], textOf(report)).to.equal(status);
      expect(await on('w-1', 'cat /run/answers && rm /run/answers')).to.equal('w-2:80');
      expect(await answersOf(`http://${BUSINESS}/`)).to.eql(['w-1:80', 'w-2:80']);
    }
  });
});

describeWith([kubernetes, promtool], 'the upkeep of a real cluster [long]', function () {
  this.timeout(600_000);
  before(async () => {
    await setUpCluster(lab, inventory);
    await healthy();
  });
  after(removeCluster);

  describe('status', () => {
    it('has the dates that kubeadm has, and sees them served', async () => {
      const { clusterCertificates, warnings } = await succeed('status', inventory);
      const own = clusterCertificates.filter(({ node }) => node === 'cp-2');
      const judged = JSON.parse(
        await on('cp-2', 'kubeadm certs check-expiration --config /etc/lab/kubeadm.yaml -o json'),
      );
      const nameOf = (path) => path.replace(/^\/etc\/kubernetes\/(pki\/)?|\.crt$/g, '').replace('/', '-');
      expect(own.map(({ path, expiresAt }) => `${nameOf(path)} ${expiresAt.replace('.000', '')}`)).to.include.members(
        [...judged.certificates, ...judged.certificateAuthorities].map((one) => `${one.name} ${one.expirationDate}`),
      );
      expect(own.filter(({ served }) => served?.matchesFile).map(({ port }) => port)).to.eql([6443, 2379, 2380]);
      expect(warnings).to.eql([]);
    });

    it('names the node that needs a reboot, also in metrics that promtool accepts', async () => {
      const [text, metrics] = await broken('w-2', 'touch /run/reboot-required', 'rm /run/reboot-required', () =>
        Promise.all([provision('status', inventory), provision('status --prometheus', inventory)]),
      );
      expect([text.exitCode, metrics.exitCode]).to.eql([0, 0]);
      expect(text.stdout).to.match(/^Reboots\n {2}required +w-2$/m);
      await checkMetrics(`${metrics.stdout}\n`);
      const due = metrics.stdout.match(/^provision_node_reboot_required.* 1$/gm);
      expect(due.map((line) => /node="(.*?)"/.exec(line)[1])).to.eql(['w-2']);
      expect(metrics.stdout.match(/^provision_served_certificate_expiry/gm)).to.have.length(9);
    });
  });

  describe('renew-certificates.yaml', () => {
    it('changes nothing where a CA has no key, or kubectl reaches no cluster', async () => {
      const before = await files();
      const external = await broken('cp-3', `mv ${PKI}/ca.key /root`, `mv /root/ca.key ${PKI}`, () =>
        renew({}, [], provisionJson),
      );
      expect(textOf(external)).to.include('ca.key is missing');
      expect(textOf(await renew({ kubectl: 'false' }, [], provisionJson))).to.include('Give kubectl a kubeconfig');
      expect(await files()).to.eql(before);
    });

    it('ends no pod that no kubelet would start again', async () => {
      const folder = '/run/systemd/system/static-pod@kube-scheduler.service.d';
      const restart = `systemctl daemon-reload && systemctl restart ${units(['kube-scheduler'])}`;
      const asPod = `mkdir ${folder} && printf '[Service]\\nSlice=kubepods.slice\\n' >${folder}/pod.conf && ${restart}
        until pgrep -x kube-scheduler; do sleep 0.1; done`;
      const report = await broken('cp-2', asPod, `rm -r ${folder} && ${restart}`, () => renew({}, [], provisionJson));
      expect(textOf(report)).to.include('The kubelet is not running');
      expect(report.changed).to.equal(false);
    });

    it('refuses no write and loses none, and leaves new certificates in use', async () => {
      const [old, pods, members] = [await served(), await pidsOf(RESTARTED), await pidsOf(['etcd'])];
      const seen = await underKubectl(lab, () => renew());
      console.log(`        ${describeFigures(seen)}`);
      expect([seen.lost, seen.failures, seen.fewestEtcdMembers]).to.eql([[], [], 3]);
      expect((await served()).filter((one) => old.includes(one))).to.eql([]);
      expect((await pidsOf(RESTARTED)).filter((pid) => pods.includes(pid))).to.eql([]);
      expect(await pidsOf(['etcd'])).to.eql(members);
      const { warnings, backends } = await succeed('status', inventory);
      expect([warnings, backends.find(({ name }) => name === 'api').up]).to.eql([[], CONTROL_PLANES]);
      expect(await onEach('grep -rl "PRIVATE KEY" /var/lib/provision /etc/kubernetes/before-* || true')).to.eql([
        '',
        '',
        '',
      ]);
    });

    it('with within_days, takes only the node that was renewed by hand and not restarted', async () => {
      expect((await renew({ within_days: 60 })).changed).to.equal(false);
      const byHand = async () => {
        await on('cp-1', 'kubeadm certs renew scheduler.conf --config /etc/lab/kubeadm.yaml');
        return (await succeed('status --hosts cp-1', inventory)).warnings[0];
      };
      expect(await waitFor('a warning', byHand)).to.include('on cp-1, kube-scheduler has been running since before');
      expect(statusesOf(await renew({ within_days: 60 }))).to.include({
        'cp-1': 'changed',
        'cp-2': 'unchanged',
        'cp-3': 'unchanged',
      });
      expect((await succeed('status --hosts cp-1', inventory)).warnings).to.eql([]);
    });

    for (const [title, script, cause] of [
      ['kubeadm skips a certificate', '/usr/local/bin/kubeadm certs renew apiserver', 'kubeadm has not renewed'],
      ['the API server does not start', `/usr/local/bin/kubeadm "$@" && : >${PKI}/apiserver.key`, 'is not healthy'],
    ]) {
      it(`puts the old files back and stops if ${title}`, async () => {
        const before = await files();
        const report = await withWrapper('cp-1', 'kubeadm', script, () =>
          renew({ start_timeout: 5 }, [], provisionJson),
        );
        expect(textOf(report)).to.include(cause).and.include('has its old certificates again');
        expect(statusesOf(report)).to.include({ 'cp-1': 'rolled-back', 'cp-2': 'not-reached', 'cp-3': 'not-reached' });
        expect(await files()).to.eql(before);
        await healthy();
      });
    }

    it('revives a cluster that expired certificates have taken down', async () => {
      await onEach(`set -e
        { cat /etc/lab/kubeadm.yaml; echo 'certificateValidityPeriod: 1s'; } >/root/short.yaml
        kubeadm certs renew all --config /root/short.yaml
        systemctl stop ${units([...RESTARTED, 'etcd'])}
        while openssl x509 -noout -checkend 0 -in ${PKI}/etcd/peer.crt; do sleep 0.2; done`);
      await onEach(`systemctl start ${units([...RESTARTED, 'etcd'])}`);
      const { exitCode, problems } = await provisionJson('status', inventory);
      expect(exitCode).to.equal(1);
      expect(problems.find(({ message }) => message.includes('expired')).remedy).to.include('renew-certificates.yaml');
      await renew({ use_kubectl: false });
      await healthy();
      await kubectl('create configmap revived');
    });
  });

  describe('etcd-snapshot.yaml', () => {
    const snapshot = (cwd, vars = {}, flags = [], options = {}) =>
      provisionJson(['apply', '--playbook', 'etcd-snapshot.yaml', ...varsOf(vars), ...flags], inventory, {
        cwd,
        ...options,
      });
    const leftovers = async () =>
      (
        await onEach(`find /var/tmp /var/lib/provision /run -xdev -size +500k -type f ! -name '*.journal'
          find /var/tmp -name 'provision-*'; find /proc/[0-9]*/fd -lname '*provision-snapshot*' 2>/dev/null; true`)
      ).join('');

    // As in a container: only etcd's own mount namespace has its programs.
    before(async () => {
      const folder = '/etc/systemd/system/static-pod@etcd.service.d';
      await on(
        'cp-1',
        `set -e; mkdir /opt/image ${folder}; mv /usr/local/bin/etcd* /opt/image
        printf '[Service]\\nBindReadOnlyPaths=/opt/image:/usr/local/bin\\n' >${folder}/image.conf
        systemctl daemon-reload; systemctl restart static-pod@etcd`,
      );
      await waitFor('etcd', () => on('cp-1', `/opt/image/${ETCDCTL} endpoint health`), SLOWLY);
    });

    it('says why it cannot write the file, and leaves nothing on the node', async () => {
      const report = await snapshot(scratchFolder({ taken: '' }), { dest: 'taken/etcd.db' });
      expect([report.exitCode, await leftovers()]).to.eql([1, '']);
      expect(textOf(report)).to.include('etcd.db cannot be written');
    });

    it('fetches no snapshot that was damaged on the node', async () => {
      const cwd = scratchFolder();
      const damage = `${ETCDCTL} "$@" || exit\n[ "$2" != save ] || printf damaged | dd of="$3" bs=1 seek=9000 conv=notrunc`;
      const report = await withWrapper('cp-2', 'mine', damage, () =>
        snapshot(cwd, { etcdctl: 'mine' }, ['--hosts', 'cp-2']),
      );
      expect(textOf(report)).to.include('does not match its own checksum');
      expect([readdirSync(cwd), await leftovers()]).to.eql([[], '']);
    });

    it('passes over a dead member, and takes one without a quorum only if told to', async () => {
      const cwd = scratchFolder();
      const without = (name, work) =>
        broken(name, 'systemctl stop static-pod@etcd', 'systemctl start static-pod@etcd', work);
      await without('cp-1', async () => {
        await waitFor('a leader', () => on('cp-2', `${ETCDCTL} endpoint health`));
        expect((await snapshot(cwd)).exitCode).to.equal(0);
        await without('cp-2', async () => {
          expect(textOf(await snapshot(cwd, { dest: 'refused.db' }))).to.include('needs_quorum=false');
          expect((await snapshot(cwd, { dest: 'last.db', needs_quorum: false })).exitCode).to.equal(0);
        });
      });
      expect(readdirSync(cwd).toSorted().join(' ')).to.match(/^etcd-[\w-]+-\d{8}T\d{6}Z\.db last\.db$/);
      await waitFor('etcd', () => on('cp-2', `${ETCDCTL} endpoint health --cluster`), SLOWLY);
    });

    it('fetches 300 MB for its owner alone, from which etcd restores a known key', async () => {
      await waitFor('the API', () => kubectl('create configmap known --from-literal word=nightingale'), SLOWLY);
      await on(
        'cp-2',
        `set -e; for n in $(seq 300); do head -c 1048576 /dev/urandom | ${ETCDCTL} put /ballast/$n; done`,
      );
      const cwd = scratchFolder({ 'etcd.db': 'an older one, which all can read' });
      const usage = join(scratchFolder(), 'peak');
      writeFileSync(
        `${usage}.cjs`,
        `process.on('exit', () => require('fs').writeFileSync('${usage}', String(process.resourceUsage().maxRSS)))`,
      );
      const start = performance.now();
      const report = await snapshot(cwd, { dest: 'etcd.db' }, [], {
        env: { NODE_OPTIONS: `--require ${usage}.cjs` },
        wrapper: [],
      });
      expect([textOf(report), report.notes.find(({ message }) => message.includes('revision')).nodes]).to.eql([
        '',
        ['cp-1'],
      ]);
      const [{ size, mode }, peak] = [statSync(join(cwd, 'etcd.db')), readFileSync(usage, 'utf8') * 1024];
      console.log(
        `        ${size >> 20} MB in ${Math.round(performance.now() - start)} ms, with ${peak >> 20} MB of memory`,
      );
      expect([readdirSync(cwd), mode & 0o777, await leftovers()]).to.eql([['etcd.db'], 0o600, '']);
      expect(size)
        .to.be.above(300 << 20)
        .and.above(peak);

      const run = (program, args) => execa(join(PROGRAMS, program), args.split(' '), { cwd });
      await run('etcdutl', 'snapshot restore etcd.db --data-dir restored');
      const etcd = run('etcd', '--data-dir restored');
      try {
        const { stdout } = await waitFor('the restored etcd', () =>
          run('etcdctl', 'get /registry/configmaps/default/known'),
        );
        expect(stdout).to.include('nightingale');
      } finally {
        etcd.kill();
        await etcd.catch(() => undefined);
      }
    });
  });
});
