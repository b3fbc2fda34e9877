import { expect } from 'chai';
import { changesOf, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, openRepository } from './support/nodes.ts';
import { BUSINESS, isServed } from './support/traffic.ts';
import { holdersOf } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];

const FIREWALLS = {
  ufw: { enable: 'ufw allow 22/tcp && ufw allow 443/tcp && ufw --force enable', rules: 'ufw status' },
  firewalld: {
    enable: 'systemctl start firewalld && firewall-cmd --add-port 443/tcp && firewall-cmd --runtime-to-permanent',
    rules: 'firewall-cmd --list-all && firewall-cmd --permanent --list-all',
  },
};

for (const [firewall, { enable, rules }] of Object.entries(FIREWALLS)) {
  describe(`balancers behind ${firewall} [long]`, () => {
    // Connection tracking lets unicast adverts slip through; multicast ones need their rule.
    const inventory = balancerInventory(lab, { vrrpIps: [{ ip: BUSINESS, unicast: false }, '192.0.2.251'] });
    let ownRules;
    before(async () => {
      await lab.reset();
      await openRepository(lab, BALANCERS);
      const install = `apt-get -qq update && apt-get -qq -y --no-install-recommends install netbase ${firewall} >/dev/null`;
      await Promise.all(BALANCERS.map((name) => lab.exec(name, `${install} && ${enable}`)));
      ownRules = (await lab.exec('lb-1', rules)).stdout;
    });

    it('get their ports and VRRP opened, and nothing else', async () => {
      const changes = changesOf(await succeed('apply --hosts balancers', inventory), 'lb-1').join();
      expect(changes).to.include(`allow port 6443 in ${firewall}`).and.not.include('port 443');
      expect(await holdersOf(BUSINESS)).to.have.length(1);
      expect(await isServed(`https://${BUSINESS}:6443/`)).to.equal(true);
      await lab.exec('lb-1', 'systemd-run socat TCP-LISTEN:81,fork TCP:192.0.2.16:80');
      await waitFor('a listener on another port', () => lab.exec('lb-1', 'curl -s 127.0.0.1:81'));
      expect(await isServed('http://192.0.2.11:81/')).to.equal(false);
      expect((await succeed('plan --hosts balancers', inventory)).changed).to.equal(false);
    });

    it("get them closed again on removal, but not the operator's own", async () => {
      await succeed('apply --hosts balancers', { ...inventory, loadBalancer: false, vrrpIps: [] });
      expect((await lab.exec('lb-1', rules)).stdout).to.equal(ownRules);
    });
  });
}
