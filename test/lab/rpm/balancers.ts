import { expect } from 'chai';
import { succeed } from '../../support/cli.ts';
import { labInventory, waitFor } from '../harness/index.ts';
import { withLogin } from '../support/proxy.ts';
import { BUSINESS, isServed } from '../support/traffic.ts';
import { holdersOf } from '../support/vips.ts';
import { lab, RHEL, SUSE, SYSTEMS } from './support.ts';

export function balancers() {
  const inventory = {
    ...labInventory(lab),
    proxy: withLogin('svc', 'secret'),
    // Connection tracking lets unicast adverts slip through; multicast ones need their rule.
    vrrpIps: [{ ip: BUSINESS, unicast: false }, '192.0.2.251'],
  };
  const listRules = 'firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones';
  const rules = () => Promise.all(SYSTEMS.map(async ({ run }) => (await run(listRules)).stdout));
  const isOpen = async ({ address }, port) =>
    (await lab.exec('w-1', `timeout 2 bash -c ': </dev/tcp/${address}/${port}'`, { reject: false })).exitCode === 0;
  let ownRules;

  before(async () => {
    await lab.setProxyLogin('svc', 'secret');
    await Promise.all(SYSTEMS.map(({ reset }) => reset()));
    await Promise.all([
      RHEL.run(`firewall-offline-cmd --zone internal --add-interface eth0 && systemctl start firewalld
        firewall-cmd --zone internal --add-port 443/tcp`),
      SUSE.run('systemctl start firewalld && firewall-cmd --permanent --add-port 443/tcp'),
    ]);
    ownRules = await rules();
  });

  it('get HAProxy and Keepalived from dnf and zypper, and serve through whichever zone their interface is in', async () => {
    await succeed('apply --hosts balancers', inventory);
    expect(await holdersOf(BUSINESS)).to.have.length(1);
    expect(await succeed('plan --hosts balancers', inventory)).to.include({ changed: false });
    for (const { node } of SYSTEMS) {
      await succeed(`traffic drain ${node}`, inventory);
      for (const port of [6443, 443]) expect(await isServed(`https://${BUSINESS}:${port}/`), `${port}`).to.equal(true);
      await succeed(`traffic resume ${node}`, inventory);
    }
  });

  it("have their ports closed on removal, but not the operator's own", async () => {
    await succeed('apply --hosts balancers', { ...inventory, loadBalancer: false, vrrpIps: [] });
    expect(await rules()).to.eql(ownRules);
    for (const port of [443, 6443]) {
      await RHEL.run(`systemd-run socat TCP-LISTEN:${port},fork,reuseaddr /dev/null`);
      await waitFor('a listener', () => RHEL.run(`: </dev/tcp/127.0.0.1/${port}`));
    }
    expect([await isOpen(RHEL, 443), await isOpen(RHEL, 6443)]).to.eql([true, false]);
  });
}
