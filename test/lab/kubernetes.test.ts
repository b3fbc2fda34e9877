import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { kubectl, kubernetes, removeCluster } from './harness/cluster/index.ts';
import { attachLab, describeWith, labInventory, waitFor } from './harness/index.ts';
import { CHANGES } from './support/cluster-changes.ts';
import { controlPlanesOf, describeFigures, rollingReboot, setUpCluster, underKubectl } from './support/kubernetes.ts';
import { playbook } from './support/playbooks.ts';

const lab = attachLab();
const LOGIN = { username: 'svc', password: 'not-for-pods' };
const bootOf = async (name) => (await lab.exec(name, 'cat /proc/sys/kernel/random/boot_id')).stdout;
const cordoned = async () => (await kubectl('get nodes --field-selector spec.unschedulable=true -o name')).stdout;
// Without a reset, kubectl gives up on its connection after half a minute. The benchmark has the real figure.
const NOT_HANGING_MS = 10_000;

function itLosesNoWrite(title, inventory, suffix = '') {
  it(`loses no write during ${title}${suffix}`, async () => {
    const { run, handOvers } = CHANGES[title];
    const controlPlanes = controlPlanesOf(inventory);
    const seen = await underKubectl(lab, () => run(lab, inventory), controlPlanes);
    console.log(`        ${describeFigures(seen)}`);
    expect(seen.lost).to.eql([]);
    expect(seen.reconnectsMs).to.have.length(handOvers);
    for (const time of seen.reconnectsMs) expect(time).to.be.below(NOT_HANGING_MS);
    // The only API server is away while it reboots.
    if (controlPlanes.length === 1 && title.includes('reboot')) return;
    // A request that is under way when the VIP moves, or when etcd's leader does, gets an error.
    const moves = handOvers + (title.includes('reboot') ? controlPlanes.length : 0);
    expect(seen.failures.length, seen.failures.join('\n')).to.be.at.most(moves);
    expect(seen.longestDelayMs).to.be.below(NOT_HANGING_MS);
    expect(seen.fewestEtcdMembers).to.be.above(controlPlanes.length / 2);
  });
}

function describeCluster(title, inventory, options, body) {
  describeWith([kubernetes], title, function () {
    this.timeout(600_000);
    before(async () => {
      await lab.setProxyLogin(LOGIN.username, LOGIN.password);
      await setUpCluster(lab, inventory, options);
    });
    after(removeCluster);
    body();
  });
}

const usual = labInventory(lab);
usual.proxy = { http: lab.authProxyUrl, https: lab.authProxyUrl, ...LOGIN };

describeCluster('a real Kubernetes cluster', usual, {}, () => {
  itLosesNoWrite('a drain of each balancer', usual);

  it("has no copy of the proxy's password, although kubeadm has copied the proxy", async () => {
    const { stdout: manifests } = await lab.exec('cp-1', 'cat /etc/kubernetes/manifests/*');
    const { stdout: kubeProxy } = await kubectl('-n kube-system get daemonset kube-proxy -o yaml');
    for (const text of [manifests, kubeProxy])
      expect(text).to.include(lab.authProxyUrl).and.not.include(LOGIN.password);
  });

  it('takes a token that a playbook has made on one node and used on the others', async () => {
    const whoami =
      'kubectl --server https://192.0.2.251:6443 --certificate-authority /etc/kubernetes/pki/ca.crt auth whoami';
    const tasks = [
      { command: 'kubeadm token create --ttl 5m', run_once: true, delegate_to: 'cp-1', register: 'token' },
      {
        command: `${whoami} --token {{ token.stdout }}`,
        register: 'me',
        until: 'me.rc == 0',
        retries: 50,
        delay: 0.2,
        changed_when: false,
      },
      { assert: { that: '"system:bootstrap:" ~ token.stdout.split(".")[0] in me.stdout' } },
    ];
    const [, file] = playbook([{ hosts: 'control-plane:!cp-1', tasks }]);
    const report = await succeed(['apply', '--ansible', file], usual);
    expect(report.nodes.filter(({ status }) => status === 'changed').map(({ name }) => name)).to.eql(['cp-1']);
  });

  it("still lets root's curl on a control plane through the proxy", async () => {
    expect((await lab.exec('cp-1', "bash --login -c 'curl -sS https://www.corp.test/'")).stdout).to.equal(
      'www.corp.test',
    );
  });

  it('lets root turn the proxy off for one curl', async () => {
    const { stderr } = await lab.exec(
      'cp-1',
      "bash --login -c 'no_proxy=www.corp.test curl -sS https://www.corp.test/'",
      { reject: false },
    );
    expect(stderr).to.include('Could not resolve host');
  });

  it('accepts the Secret and the ConfigMap that `export` prints', async () => {
    const printed = async (args) => (await provision(`export ${args}`, usual)).stdout;
    await kubectl('apply -f -', { input: await printed('proxy-secret --namespace kube-system') });
    const { stdout } = await kubectl('-n kube-system get secret proxy-settings -o jsonpath={.data.HTTP_PROXY}');
    expect(atob(stdout)).to.include(`${LOGIN.username}:${LOGIN.password}@`);
    await kubectl('create namespace openshift-config');
    const [configMap] = parseAllDocuments(await printed('openshift-proxy'));
    await kubectl('apply -f -', { input: String(configMap) });
  });

  describe('[long]', () => {
    it('has a `check` that finds the password in kube-proxy', async () => {
      const findings = async () =>
        (await provisionJson('check --hosts cp-1', usual)).checks.filter(({ check }) => check.includes('pod'));
      const setProxy = (url) => kubectl(`-n kube-system set env daemonset/kube-proxy HTTP_PROXY=${url}`);
      expect((await findings()).map(({ status }) => status)).to.eql(['ok', 'ok']);
      await setProxy(lab.authProxyUrl.replace('//', `//${LOGIN.username}:${LOGIN.password}@`));
      const [, exposed] = await findings();
      await setProxy(lab.authProxyUrl);
      expect(exposed).to.include({
        status: 'failed',
        message: 'the DaemonSet kube-system/kube-proxy has it in HTTP_PROXY',
      });
    });

    itLosesNoWrite('a change of the proxy, the CAs and HAProxy', usual);
    itLosesNoWrite('maintenance on and off', usual);

    describe('with a Deployment and its disruption budget', () => {
      const podsOn = async () => (await kubectl('get pods -l app=web -o jsonpath={..nodeName}')).stdout;
      const setBudget = async (minAvailable) => {
        await kubectl(['patch', 'pdb', 'web', '-p', JSON.stringify({ spec: { minAvailable } })]);
        const allowed = async () =>
          (await kubectl('get pdb web -o jsonpath={.status.currentHealthy},{.status.disruptionsAllowed}')).stdout;
        await waitFor('the budget', async () => (await allowed()) === `2,${2 - minAvailable}`, { timeout: 90_000 });
      };
      before(async () => {
        await kubectl(`create deployment web --image ${lab.image} --replicas 2`);
        await kubectl('create pdb web --selector app=web --min-available 2');
      });

      it('stops the rollout where the budget blocks a drain, and says so', async () => {
        await setBudget(2);
        const boots = await Promise.all(['w-1', 'w-2'].map(bootOf));
        expect(await podsOn()).to.include('w-1');
        const flags = ['--hosts', 'workers', '--var', 'drain_flags=--ignore-daemonsets --timeout=2s'];
        const report = await rollingReboot(lab, usual, flags, provisionJson);
        expect(statusesOf(report)).to.eql({ 'w-1': 'failed', 'w-2': 'not-reached' });
        expect(report.nodes[0].output).to.match(
          /^A disruption budget forbids the eviction of default\/web-\S+, so w-1 was left as it is/,
        );
        expect([await Promise.all(['w-1', 'w-2'].map(bootOf)), await cordoned()]).to.eql([boots, '']);
        await setBudget(1);
      });

      itLosesNoWrite('a rolling reboot of all nodes', usual);

      it('has then moved the pods, and left no Node cordoned', async () => {
        expect([await podsOn(), await cordoned()]).to.eql(['w-1 w-1', '']);
        await kubectl('delete deployment,pdb web');
      });
    });

    it("leaves an operator's cordon, and lifts that of a run that died", async () => {
      await kubectl('cordon w-1 w-2');
      await kubectl('annotate node w-2 provision-cordoned=true');
      await rollingReboot(lab, usual, ['--hosts', 'workers']);
      expect(await cordoned()).to.equal('node/w-1');
      await kubectl('uncordon w-1');
    });

    it('reboots no worker whose Node is missing, or is another machine', async () => {
      const boot = await bootOf('w-1');
      for (const [name, message] of Object.entries({ typo: 'has no Node "typo"', 'w-2': 'is another machine' })) {
        const flags = ['--hosts', 'w-1', '--var', `kubernetes_name=${name}`];
        expect((await rollingReboot(lab, usual, flags, provisionJson)).nodes[0].output).to.include(message);
      }
      expect([await bootOf('w-1'), await cordoned()]).to.eql([boot, '']);
    });

    it('reboots a control plane that is no Node, with kubectl on another one', async () => {
      const boot = await bootOf('cp-3');
      const variables = [
        'kubernetes_name=no-node',
        'kubectl_on=control-plane',
        'kubectl=kubectl --kubeconfig /etc/kubernetes/admin.conf',
      ];
      await rollingReboot(lab, usual, ['--hosts', 'cp-3', ...variables.flatMap((variable) => ['--var', variable])]);
      expect(await bootOf('cp-3')).to.not.equal(boot);
    });
  });
});

const closed = labInventory(lab);

describeCluster('a real cluster without anonymous access [long]', closed, { anonymousAuth: false }, () => {
  for (const title of Object.keys(CHANGES)) itLosesNoWrite(title, closed);

  it('names the key to set when the health check takes only 200', async () => {
    const strict = { ...closed, loadBalancer: { frontends: { api: { check: { status: [200] } } } } };
    const { nodes } = await provisionJson('apply --hosts balancers', strict);
    expect(JSON.stringify(nodes.find(({ status }) => status === 'rolled-back'))).to.include(
      'loadBalancer.frontends.api.check',
    );
    await kubectl('get nodes');
  });

  for (const [unit, condition] of [
    ['etcd', 'whose etcd is dead, although its API server answers'],
    ['kube-apiserver', 'whose API server is dead'],
  ]) {
    it(`does not count a control plane ${condition}`, async () => {
      const plan = () =>
        provisionJson(['plan', '--hosts', 'cp-1', ...playbook([{ reboot: { hooks: false } }])], closed);
      await waitFor('a healthy cluster', async () => (await plan()).ok, { timeout: 60_000 });
      await lab.exec('cp-3', `systemctl stop static-pod@${unit}`);
      const { nodes } = await plan().finally(() => lab.exec('cp-3', `systemctl start static-pod@${unit}`));
      expect(nodes[0].error).to.match(/would take the quorum.*cp-3 is not healthy/);
    });
  }
});

const single = labInventory(lab);
single.nodes = single.nodes.filter(({ name }) => name !== 'cp-2' && name !== 'cp-3');

describeCluster('a real cluster with one control plane [long]', single, {}, () => {
  for (const title of Object.keys(CHANGES)) itLosesNoWrite(title, single);

  it('is healthy afterwards', async () => {
    expect(await cordoned()).to.equal('');
    await succeed('status', single);
  });
});
