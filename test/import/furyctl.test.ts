import { expect } from 'chai';
import { render } from '../support/describe.ts';
import { fixture, imported } from './support.ts';

describe('importing from furyctl', () => {
  describe('OnPremises', () => {
    const text = fixture('furyctl-on-premises.yaml');
    const withExtra = (value) => text.replace('      stats:', `      additionalConfig: "${value}"\n$&`);

    it('keeps the VRRP settings, and balances only the API', async () => {
      const { inventory } = await imported(text);
      const hosts = [
        { name: 'lb1', priority: 101 },
        { name: 'lb2', priority: 100 },
      ];
      expect(inventory.vrrpIps).to.eql([
        {
          ip: '192.0.2.250',
          routerId: 205,
          interface: 'eth0',
          password: { env: 'VRRP_PASSWORD' },
          preempt: true,
          hosts,
        },
      ]);
      expect(inventory.loadBalancer.frontends).to.include({ http: false, https: false });
      expect(inventory.nodes.map(({ name, roles }) => `${name} ${roles}`)).to.eql([
        'lb2 balancer',
        'lb1 balancer',
        'cp1 control-plane,etcd',
        'w1 worker',
      ]);
    });

    it('turns placeholders into references, without reading the variables', async () => {
      const { inventory, stdout, stderr } = await imported(text, { env: { PROXY_PASS: 'hunter2' } });
      const url = 'http://proxy.example.test:3128';
      expect(inventory.proxy).to.eql({
        http: url,
        https: url,
        username: 'svc',
        password: { env: 'PROXY_PASS' },
        noProxy: ['localhost', '.example.test'],
        scope: 'runtime',
      });
      expect(inventory.loadBalancer.stats).to.eql({
        port: 1936,
        listen: 'all',
        username: 'watcher',
        password: { env: 'STATS_PASS' },
      });
      expect(stdout + stderr).not.to.match(/hunter2|s3cr3tpw/);
    });

    it('prints a password only with --keep-secrets', async () => {
      expect((await imported(text, { flags: ['--keep-secrets'] })).inventory.vrrpIps[0].password).to.equal('s3cr3tpw');
    });

    it('takes the password out of a proxy URL that comes from a variable', async () => {
      const source = text.replaceAll(/"http:.*"/g, '"{env://URL}"');
      const { inventory, stdout, stderr } = await imported(source, { env: { URL: 'http://a%40b:hunter2@proxy:1' } });
      expect(inventory.proxy).to.deep.include({
        http: 'http://proxy:1',
        username: 'a@b',
        password: { env: 'PROXY_PASSWORD' },
      });
      expect(stdout + stderr).not.to.include('hunter2');
    });

    it('fills in other values from the environment, or says that it cannot', async () => {
      const source = text.replace('username: ops', 'username: "{env://WHO}"');
      expect((await imported(source, { env: { WHO: 'me' } })).inventory.ssh.user).to.equal('me');
      expect((await imported(source)).warnings).to.include(
        'spec.kubernetes.ssh.username: not carried over: $WHO is not set',
      );
    });

    it('reads a local file, and downloads nothing', async () => {
      const extra = 'listen web\n  bind :80\n';
      const { inventory } = await imported(withExtra('{file://./extra.cfg}'), { files: { 'extra.cfg': extra } });
      expect(inventory.loadBalancer.raw).to.eql({ sections: extra });
      const { warnings } = await imported(withExtra('{https://config.example.test/extra.cfg}'));
      expect(warnings.join()).to.include('it is a download').and.include('would stop');
    });
  });

  describe('Immutable', () => {
    const text = fixture('furyctl-immutable.yaml');

    it('puts the PXE server into NO_PROXY, and the VIP on the control plane', async () => {
      const { inventory, stdout } = await imported(text);
      expect(Object.values(render(stdout)['w1.example.test']).join()).to.match(/NO_PROXY=.*pxe\.example\.test[,"]/);
      expect(inventory.vrrpIps[0]).to.deep.include({
        routerId: 51,
        interface: 'eth0',
        hosts: [{ name: 'cp1.example.test', priority: 101 }],
      });
      expect(inventory.nodes[0]).to.deep.include({ address: '192.0.2.13', ssh: { host: 'cp1.example.test' } });
      expect(inventory.cluster.nodeCIDRs).to.eql(['192.0.2.0/24']);
    });

    it('asks for the address of a node that has only DHCP', async () => {
      const { inventory, warnings } = await imported(text.replace(', ip: 192.0.2.16', ''));
      expect(inventory.nodes[1].address).to.equal('FILL_IN');
      expect(warnings).to.eql([
        'spec.infrastructure.nodes[1]: the file has no IP address at which other nodes reach w1.example.test',
      ]);
    });

    it('refuses a kind without machines', async () => {
      expect((await imported(text.replace('Immutable', 'EKSCluster'))).stderr).to.include(
        'kind: expected Immutable or OnPremises',
      );
    });
  });
});
