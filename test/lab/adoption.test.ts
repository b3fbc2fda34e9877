import { expect } from 'chai';
import { provisionJson, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory } from './support/nodes.ts';
import { BUSINESS, get, isServed, TECHNICAL, underLoad } from './support/traffic.ts';
import { holderOf, watchHolders } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];
const inventory = balancerInventory(lab);
const DROP_INS = '/etc/systemd/system/haproxy.service.d';

const haproxyConfig = (binds) => `global
  user haproxy
defaults
  mode tcp
  timeout connect 10s
  timeout client 1m
  timeout server 1m
frontend web
${binds.map((address) => `  bind ${address}:80\n`).join('')}  default_backend web
backend web
  server w-1 192.0.2.16:80 check
`;

// As Kubemarine leaves it: version 2, a password, labels, unicast and a check script of its own.
const labelledInstances = (own, peer, priority) =>
  [BUSINESS, TECHNICAL]
    .map(
      (ip, index) => `vrrp_script script_${index} {
    script "/usr/bin/true"
    interval 2
}
vrrp_instance balancer_${index} {
    state BACKUP
    nopreempt
    interface eth0
    virtual_router_id ${60 + index}
    priority ${priority}
    virtual_ipaddress {
        ${ip} dev eth0 label vip_${index}
    }
    track_script {
        script_${index}
    }
    authentication {
        auth_type PASS
        auth_pass c0ffee0${index}
    }
    unicast_src_ip ${own}
    unicast_peer {
        ${peer}
    }
}
`,
    )
    .join('');

// As tutorials have it: one pre-empting multicast instance for both addresses.
const sharedInstance = (_own, _peer, priority) => `vrrp_instance VI_1 {
  state ${priority === 254 ? 'MASTER' : 'BACKUP'}
  interface eth0
  virtual_router_id 51
  priority ${priority - 153} ! 101 and 100
  virtual_ipaddress {
    ${BUSINESS}/24
    ${TECHNICAL}/24
  }
}
`;

async function installByHand(keepalivedConfig, { inMaintenance = false } = {}) {
  await lab.reset(undefined, { withPackages: true });
  await Promise.all(
    BALANCERS.map(async (name, index) => {
      const write = (path, input) => lab.exec(name, `mkdir -p "$(dirname ${path})" && cat >${path}`, { input });
      await lab.exec(name, 'systemctl --quiet enable haproxy keepalived && sysctl -w net.ipv4.ip_nonlocal_bind=1');
      await write('/etc/haproxy/haproxy.cfg', haproxyConfig(['0.0.0.0']));
      await write(
        '/etc/keepalived/keepalived.conf',
        keepalivedConfig(`192.0.2.${11 + index}`, `192.0.2.${12 - index}`, 254 - index),
      );
      if (inMaintenance) {
        await write('/etc/haproxy/haproxy_mntc.cfg', haproxyConfig([TECHNICAL]));
        await write(`${DROP_INS}/EnvFile`, 'CONFIG=/etc/haproxy/haproxy_mntc.cfg\n');
        await write(`${DROP_INS}/select.conf`, `[Service]\nEnvironmentFile=${DROP_INS}/EnvFile\n`);
      }
      await lab.exec(name, 'systemctl daemon-reload && systemctl restart haproxy keepalived');
    }),
  );
  await holderOf(TECHNICAL);
  await waitFor('the pair to serve', () => isServed(`http://${TECHNICAL}/`));
}

async function adoptUnderLoad() {
  const load = () => underLoad(`http://${TECHNICAL}/`, () => succeed('apply --hosts balancers --adopt', inventory));
  const { result, wasSplit } = await watchHolders(TECHNICAL, load);
  expect({ wasSplit, failures: result.failures }).to.eql({ wasSplit: false, failures: [] });
  expect((await succeed('plan --hosts balancers', inventory)).changed).to.equal(false);
}

describe('--adopt', () => {
  describe("of Kubemarine's pair, in its manual maintenance mode", () => {
    before(() => installByHand(labelledInstances, { inMaintenance: true }));

    it('is required, and the plan shows the diff without the old password', async () => {
      const report = await provisionJson('plan --hosts balancers', inventory);
      expect(report.exitCode).to.equal(1);
      expect(report.nodes[0].error).to.equal('/etc/haproxy/haproxy.cfg was written by someone else');
      expect(JSON.stringify(report)).to.include('-vrrp_instance balancer_0').and.not.include('c0ffee');
      expect(await provisionJson('apply --hosts balancers', inventory)).to.include({ exitCode: 1, changed: false });
    });

    it('takes over with no failed request, and keeps the VRRP settings and the mode', async () => {
      await adoptUnderLoad();
      const { stdout } = await lab.exec('lb-1', 'cat /etc/keepalived/keepalived.conf');
      expect(stdout).to.match(/virtual_router_id 60\n +version 2\n.*\n +advert_int 1\n.*\n.*\n +auth_pass c0ffee00/);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(503);
      expect((await succeed('maintenance status', inventory)).mode).to.equal('on');
    });

    it('clears the selection with `maintenance off`', async () => {
      await succeed('maintenance off', inventory);
      await waitFor('business traffic', () => isServed(`http://${BUSINESS}/`));
      expect((await lab.exec('lb-1', `cat ${DROP_INS}/EnvFile`)).stdout).to.equal('CONFIG=/etc/haproxy/haproxy.cfg');
    });

    it('gives the originals back on removal', async () => {
      await succeed('apply --hosts balancers', { ...inventory, loadBalancer: false, vrrpIps: [] });
      expect(`${(await lab.exec('lb-1', 'cat /etc/keepalived/keepalived.conf')).stdout}\n`).to.equal(
        labelledInstances('192.0.2.11', '192.0.2.12', 254),
      );
      await waitFor(
        'the old configuration to serve',
        async () => (await get(`http://${BUSINESS}/`, { timeout: 500 })).body === 'w-1:80',
      );
    });
  });

  describe('of a hand-made pair with both addresses in one instance [long]', () => {
    before(async () => {
      await installByHand(sharedInstance);
      // Whichever starts first holds the addresses, until lb-1 pre-empts it.
      await holderOf(TECHNICAL, { except: 'lb-2' });
    });

    it('takes over with no failed request, and fails over afterwards', async () => {
      await adoptUnderLoad();
      const holder = await holderOf(BUSINESS);
      await lab.exec(holder, 'systemctl stop haproxy');
      for (const ip of [BUSINESS, TECHNICAL]) await holderOf(ip, { except: holder });
    });
  });
});
