import { expect } from 'chai';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fixture, imported } from './support.ts';

describe('importing from Ansible', () => {
  const ini = fixture('kubespray.ini');

  it('reads INI with ranges, children, variables and a bastion', async () => {
    const { inventory, warnings } = await imported(ini);
    expect(inventory.ssh).to.eql({ jump: 'guard@198.51.100.1', user: 'ops', sudoPassword: { env: 'SUDO' } });
    expect(inventory.nodes[0].vars).to.eql({ ansible_host: '198.51.100.13', ip: '192.0.2.13' });
    for (const node of inventory.nodes) delete node.vars;
    expect(inventory.nodes).to.eql([
      { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane', 'etcd'], ssh: { host: '198.51.100.13' } },
      { name: 'w-1', address: '192.0.2.16', roles: ['worker'], ssh: { user: 'admin' } },
      ...[20, 22, 24]
        .map((n) => `192.0.2.${n}`)
        .map((name) => ({ name, address: name, roles: ['worker'], labels: { gpu: 'true' }, ssh: { port: 2222 } })),
    ]);
    expect(inventory.proxy).to.deep.include({
      https: 'http://proxy.example.test:3128',
      noProxy: ['cp-1'],
      scope: 'runtime',
    });
    expect(inventory.cluster).to.eql({ podCIDRs: ['10.233.64.0/18'], serviceCIDRs: ['10.233.0.0/18'] });
    expect(warnings).to.eql([
      "source: kube_pods_subnet is unknown, so kubespray's default 10.233.64.0/18 is assumed",
      "source: kube_service_addresses is unknown, so kubespray's default 10.233.0.0/18 is assumed",
    ]);
  });

  it("reads group_vars and host_vars in Ansible's order of precedence", async () => {
    const files = {
      'group_vars/all/all.yml': { ansible_user: 'all', loadbalancer_apiserver: { address: '192.0.2.250', port: 8443 } },
      'group_vars/all/vault.yml': '$ANSIBLE_VAULT;1.1;AES256\n00\n',
      'group_vars/kube_node.yaml': { ansible_user: 'parent', cluster_name: 'edge.local', https_proxy_cert_file: '/a' },
      'group_vars/gpu': { ansible_user: 'child' },
      'host_vars/192.0.2.24.yml': { ansible_user: 'host' },
    };
    const { inventory, warnings } = await imported(ini, { files });
    expect(inventory.nodes.map(({ ssh }) => ssh.user)).to.eql(['all', 'admin', 'child', 'child', 'host']);
    expect(inventory.cluster).to.include({ endpoint: '192.0.2.250:8443', dnsDomain: 'edge.local' });
    expect(warnings.join())
      .to.include('vault.yml: not carried over: the file is encrypted')
      .and.include('https_proxy_cert_file: not carried over');
  });

  it('reads YAML with a jump command and a vault password', async () => {
    const { inventory, warnings } = await imported(fixture('ansible.yaml'));
    expect(inventory.ssh).to.eql({ user: 'ops', jump: 'guard@door.example.test:2200' });
    expect(inventory.nodes.map(({ roles }) => roles[0])).to.eql([
      'balancer',
      'balancer',
      'control-plane',
      'control-plane',
      'worker',
    ]);
    expect(inventory.vrrpIps[0]).to.deep.include({
      ip: '192.0.2.250',
      routerId: 201,
      password: { env: 'VRRP_PASSWORD' },
    });
    expect(warnings.join()).to.include('not carried over: ServerAliveInterval').and.include('it is encrypted');
  });

  it('reads the output of ansible-inventory --list', async () => {
    const list = {
      _meta: { hostvars: { a: { ansible_host: '192.0.2.1' } } },
      all: { children: ['workers'] },
      workers: { hosts: ['a'] },
    };
    expect((await imported(JSON.stringify(list))).inventory.nodes).to.eql([
      { name: 'a', address: '192.0.2.1', roles: ['worker'] },
    ]);
  });

  it("takes an inventory's folder", async () => {
    expect((await offline(['import', scratchFolder({ 'inventory.ini': ini })])).stdout).to.include('name: cp-1');
  });

  it('drops a comment after a value, and lists variables for the login that it does not know', async () => {
    const { inventory, warnings } = await imported(
      '[workers]\n192.0.2.1\n[all:vars]\nansible_user=ops # me\nAnsible_Port=1\nansible_become_user=x',
    );
    expect(inventory.ssh).to.eql({ user: 'ops' });
    expect(warnings).to.eql(['Ansible_Port: not carried over', 'ansible_become_user: not carried over']);
  });

  it('finds the password in a proxy URL that is put together from variables', async () => {
    const source = (password) =>
      `[workers]\n192.0.2.1\n[all:vars]\npw=${password}\nhttps_proxy=http://svc:{{ pw | urlencode }}@proxy:1`;
    const proxyOf = async (password) =>
      (await imported(source(password), { flags: ['--keep-secrets'] })).inventory.proxy;
    expect(await proxyOf('a@%41')).to.eql({ https: 'http://proxy:1', username: 'svc', password: 'a@%41' });
    expect((await proxyOf("{{ lookup('env', 'PW') }}")).password).to.eql({ env: 'PW' });
  });

  it('says which expression it cannot evaluate', async () => {
    const { warnings } = await imported(
      '[workers]\n192.0.2.1 ansible_user="{{ a | upper }}" ansible_host={{b}} b={{b}}',
    );
    expect(warnings).to.eql([
      'ansible_user: not carried over: it is a Jinja expression',
      'ansible_host: not carried over: its variables refer to each other',
    ]);
  });

  it("takes kubeasz's networks, and not kubespray's defaults", async () => {
    const { inventory, warnings } = await imported(
      '[kube_master]\n192.0.2.1\n[all:vars]\nSERVICE_CIDR="10.68.0.0/16"\nCLUSTER_CIDR="172.20.0.0/16"\nCLUSTER_DNS_DOMAIN="edge.local."',
    );
    expect(inventory.cluster).to.eql({
      dnsDomain: 'edge.local',
      podCIDRs: ['172.20.0.0/16'],
      serviceCIDRs: ['10.68.0.0/16'],
    });
    expect(warnings).to.eql([]);
  });

  it('reads the networks of k8s_cluster, which only the playbooks of kubespray make', async () => {
    const vars = { kube_pods_subnet: '10.1.0.0/16', kube_service_addresses: '10.2.0.0/16' };
    const { inventory, warnings } = await imported('[kube_node]\n192.0.2.1', {
      files: { 'group_vars/k8s_cluster/a.yml': vars },
    });
    expect(inventory.cluster).to.eql({ podCIDRs: ['10.1.0.0/16'], serviceCIDRs: ['10.2.0.0/16'] });
    expect(inventory.groups.k8s_cluster).to.eql({ vars });
    expect(warnings.join()).to.include('k8s_cluster has variables but no hosts');
  });

  it("fills in the environment variables of a key's path, or says that it cannot", async () => {
    const keyOf = async (path) => {
      const { inventory, warnings } = await imported(`[workers]\n192.0.2.1 ansible_private_key_file=${path}`, {
        env: { KEYS: '/keys' },
      });
      return [inventory.ssh?.identityFile, ...warnings].join();
    };
    expect(await keyOf('$HOME/.ssh/id')).to.equal('~/.ssh/id');
    expect(await keyOf('${KEYS}/id')).to.match(/^\/keys\/id,.*\$KEYS was filled in/);
    expect(await keyOf('$NONE/id')).to.match(/^,.*not carried over: \$NONE is not set/);
  });

  const refusals = {
    '[a]\nw[1:99999999999]': 'source:2:1: the ranges expand to more than 10000 hosts',
    '[a]\nw[1:999][1:999][1:999]': 'the ranges expand to more than 10000 hosts',
    '[a]\nv[1:9000]\nw[1:9000]': 'source:3:1: the limit is 10000 hosts',
    '[a]\nw[9:1]': '[9:1] ends before it starts',
    '[a]\nw[1-9]': 'expected a range such as',
    '[a]\nw\n[a:children]\nb\n[b:children]\na': 'is its own child',
    '[a]\nw ansible_user = ops': 'source:2:1: expected a host, then NAME=VALUE',
    '[a]\nw ansible_user="ops': 'a quote is not closed',
    '[a]\nw ansible_user=“ops”': 'source:2:3: ansible_user: typographic quotes',
    '[a:var]\nw': 'expected [NAME], [NAME:vars] or [NAME:children]',
    '[a]\n': 'the file names no node',
    '#!/bin/sh\necho {}': 'ansible-inventory --list',
  };
  for (const [source, message] of Object.entries(refusals)) {
    it(`refuses ${JSON.stringify(source)}`, async () => {
      const { stderr, stdout, exitCode } = await imported(source);
      expect(stderr).to.include(message);
      expect({ stdout, exitCode }).to.eql({ stdout: '', exitCode: 2 });
    });
  }
});
