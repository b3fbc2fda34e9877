// Whatever an import drops or guesses, it says.
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fixture, imported } from './support.ts';

const isMapping = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Puts a key of its own into each mapping, and gives their paths. */
function plant(value, path, paths: string[] = []) {
  if (Array.isArray(value)) for (const item of value) plant(item, `${path}[]`, paths);
  if (!isMapping(value)) return paths;
  for (const [key, child] of Object.entries(value)) plant(child, path ? `${path}.${key}` : key, paths);
  // The user chooses the keys of these.
  if (/\b(labels|values|ethernets)$/.test(path)) return paths;
  value.planted = 'x';
  paths.push(path ? `${path}.planted` : 'planted');
  return paths;
}

describe('an import', () => {
  for (const name of ['kubemarine.yaml', 'furyctl-on-premises.yaml', 'furyctl-immutable.yaml', 'k0sctl.yaml']) {
    it(`names a key that it does not know, anywhere in ${name}`, async () => {
      const documents = parseAllDocuments(fixture(name), { merge: true }).map((one) =>
        JSON.parse(JSON.stringify(one.toJS())),
      );
      const planted = documents.flatMap((document) => plant(document, ''));
      const { warnings, left, exitCode } = await imported(documents.map((one) => JSON.stringify(one)).join('\n---\n'));
      const dropped = warnings.filter((text) => /not carried over$|is left out/.test(text));
      const named = [...left, ...dropped.map((text) => text.split(/:? /)[0].replaceAll(/\[\d+\]/g, '[]'))];
      expect(exitCode).to.equal(0);
      expect(planted).to.have.length.above(10);
      expect(
        planted.filter(
          (path) => !named.some((one) => `${path}.`.replaceAll('[]', '').startsWith(`${one.replaceAll('[]', '')}.`)),
        ),
      ).to.eql([]);
    });
  }

  it('names a YAML document that it does not read', async () => {
    const { warnings } = await imported(`${fixture('k0sctl.yaml')}---\nkind: ConfigMap\n`);
    expect(warnings).to.include('not carried over: this YAML document');
  });

  it("carries Kubemarine's custom_headers through to the Helm values", async () => {
    const plugin = {
      custom_headers: { Expect: '$http_expect' },
      config_map: { 'use-forwarded-headers': 'true', 'proxy-body-size': '8m' },
      controller: { ssl: { 'default-certificate': { paths: { cert: 'a', key: 'b' } } } },
      version: 'v1',
    };
    const source = {
      ...parse(fixture('kubemarine.yaml')),
      plugins: { 'nginx-ingress-controller': plugin, calico: { mtu: 1 } },
    };
    const { stdout, warnings, left } = await imported(source);
    const exported = await offline('export ingress-nginx', { cwd: scratchFolder({ 'inventory.yaml': stdout }) });
    const { proxySetHeaders, config, extraArgs } = parse(exported.stdout).controller;
    expect(proxySetHeaders).to.eql({ Expect: '$http_expect' });
    expect(config['use-forwarded-headers']).to.equal('true');
    expect(extraArgs['default-ssl-certificate']).to.equal('kube-system/default-ingress-cert');
    expect(warnings).to.include('plugins.nginx-ingress-controller.config_map.proxy-body-size: not carried over');
    expect(left).to.include.members(['plugins.calico', 'plugins.nginx-ingress-controller.version']);
  });

  it("says which of the old tool's defaults it has written", async () => {
    const { assumed } = await imported(fixture('kubemarine.yaml'));
    expect(assumed.join('\n'))
      .to.include('serviceSubnet is 172.30.0.0/16')
      .and.include('http is 20080')
      .and.not.include('podSubnet');
    expect((await imported(fixture('k0sctl.yaml'))).assumed.join('\n'))
      .to.include('serviceCIDR is 10.96.0.0/12')
      .and.include('$LOGIN is not set');
  });

  it("gives a kubeasz inventory none of kubespray's ranges, even when it has none of its own", async () => {
    const { inventory, warnings, assumed } = await imported(
      '[kube_master]\n192.0.2.1\n[ex_lb]\n192.0.2.2 EX_APISERVER_VIP=192.0.2.250\n[all:vars]\nCLUSTER_NETWORK=calico',
    );
    expect(inventory.cluster).to.equal(undefined);
    expect(warnings.join()).to.include('EX_APISERVER_VIP: not carried over');
    expect(assumed).to.eql(['the group kube_master means the role control-plane']);
  });

  it('takes no variable in the path of a key literally, in any format', async () => {
    const sources = (path) => [
      fixture('kubemarine.yaml').replace('~/.ssh/edge', path),
      fixture('furyctl-on-premises.yaml').replace('~/.ssh/edge', `"${path}"`),
      fixture('furyctl-immutable.yaml').replace('~/.ssh/edge', `"${path}"`),
      `apiVersion: k0sctl.k0sproject.io/v1beta1\nspec: { hosts: [{ role: worker, ssh: { address: 192.0.2.1, keyPath: "${path}" } }] }`,
      `[workers]\n192.0.2.1 ansible_ssh_private_key_file=${path}`,
    ];
    for (const source of sources('$HOME/key'))
      expect((await imported(source)).inventory.ssh.identityFile).to.equal('~/key');
    for (const source of sources('$KEYS/key'))
      expect((await imported(source)).warnings.join()).to.include('$KEYS is not set');
    expect((await imported(sources('~ops/key')[4])).warnings.join()).to.include('as they are typed');
  });

  it('says what it loses of jump hosts and SSH arguments', async () => {
    const { warnings, inventory } = await imported(`[bastion]
one ansible_host=198.51.100.1 ansible_ssh_private_key_file=/key
two ansible_host=198.51.100.2
[workers]
192.0.2.1 ansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p -F other door" -o StrictHostKeyChecking=ask'
192.0.2.2 ansible_ssh_common_args='-o "User=x'`);
    for (const loss of ['not carried over: two', "jump host's key", 'option -F', 'quote in it is not closed'])
      expect(warnings.join()).to.include(loss);
    expect(inventory.nodes[0].ssh).to.eql({ jump: 'door' });
  });

  it('says so when two spellings disagree, or when it cannot fill in an expression', async () => {
    const environment = { HTTP_PROXY: 'http://a.test:1', http_proxy: 'http://b.test:1' };
    const hosts = [{ role: 'worker', environment, ssh: { address: '192.0.2.1', user: '${WHO%-*}' } }];
    const { warnings, stdout } = await imported({ apiVersion: 'k0sctl.k0sproject.io/v1beta1', spec: { hosts } });
    expect(warnings.join()).to.include('http_proxy: not carried over').and.include('expression of envsubst');
    expect(stdout).not.to.include('WHO');
  });

  it("keeps furyctl's noProxy without a proxy, but not when the proxy could not be read", async () => {
    const text = fixture('furyctl-on-premises.yaml');
    const alone = await imported(text.replaceAll(/^ +https?: .*\n/gm, ''));
    expect(alone.inventory.proxy).to.eql({ noProxy: ['localhost', '.example.test'], scope: 'runtime' });
    expect(alone.stderr).to.include('the result is valid');
    expect((await imported(text.replaceAll(/"http:.*"/g, '"{env://UNSET}"'))).inventory.proxy).to.equal(undefined);
  });

  it("names a route's annotations that have no effect here", async () => {
    const annotations = { 'haproxy.router.openshift.io/hsts_header': 'max-age=1', 'cert-manager.io/issuer-name': 'ca' };
    const { warnings, left } = await imported({
      kind: 'Route',
      metadata: { name: 'a', annotations },
      spec: { to: { name: 'a' } },
    });
    expect(warnings.join()).to.include('not carried over: HSTS');
    expect(left).to.eql(['metadata.annotations.cert-manager.io/issuer-name']);
  });
});
