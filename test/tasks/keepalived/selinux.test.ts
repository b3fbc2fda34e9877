import { expect } from 'chai';
import { render } from '../../support/describe.ts';

// test/lab/virtual-machine/selinux.ts shows what the modules do. This is about which node gets what.
const nodes = [
  { name: 'lb', address: '192.0.2.1', roles: ['balancer'] },
  { name: 'w', address: '192.0.2.2', roles: ['worker'] },
];
const RHEL = { selinux: true, selinuxTypes: ['keepalived_unconfined_script_exec_t'] };
const [IN_ETC, IN_USR] = ['/etc/keepalived/provision-check', '/usr/libexec/keepalived/provision-check'];
const [KEEPALIVED, HAPROXY] = ['keepalived', 'haproxy'].map((name) => `/etc/selinux/provision-${name}.cil`);

describe('the check script and the SELinux modules of a balancer', () => {
  for (const { title, security, expected } of [
    { title: 'without SELinux', security: { selinux: false }, expected: [IN_ETC] },
    { title: 'on RHEL', security: RHEL, expected: [KEEPALIVED, IN_USR] },
    { title: 'on CoreOS', security: { ...RHEL, hasReadOnlyUsr: true }, expected: [KEEPALIVED, IN_ETC] },
    { title: 'on Flatcar', security: { ...RHEL, hasReadOnlyUsr: true, hasFixedPolicy: true }, expected: [IN_ETC] },
    {
      title: 'on Debian',
      security: { selinux: true, selinuxTypes: ['haproxy_runtime_t'] },
      expected: [HAPROXY, IN_USR],
    },
  ]) {
    it(title, () => {
      const files = render({ nodes, vrrpIps: ['192.0.2.250'] }, { facts: { lb: { security } } }).lb;
      expect(Object.keys(files).filter((path) => /\.cil$|-check$/.test(path))).to.have.members(expected);
    });
  }
});
