import { expect } from 'chai';
import { changesOf, succeed } from '../../support/cli.ts';
import { waitFor } from '../harness/index.ts';
import { mainPids } from '../support/nodes.ts';
import { answersOf, BUSINESS, get, isServed, openConnection, TECHNICAL, underLoad } from '../support/traffic.ts';
import { holderOf, watchHolders } from '../support/vips.ts';
import { BALANCERS, lab } from './support.ts';

const SITE = `http://${BUSINESS}/`;
const isCut = (connection) =>
  connection.ask().then(
    () => false,
    () => true,
  );

/** What any pair of balancers must do, once `inventory` is applied. */
export function itBalances(inventory) {
  const healthy = () => waitFor('a healthy cluster', () => succeed('status', inventory));
  const masters = () => Promise.all(BALANCERS.map((name) => mainPids(lab, name, ['haproxy', 'keepalived'])));

  it('serves the API and the ingress on both VIPs, and has a standby for each', async () => {
    for (const ip of [BUSINESS, TECHNICAL]) {
      await holderOf(ip);
      expect(await answersOf(`http://${ip}/`)).to.eql(['w-1:80', 'w-2:80']);
      expect(await answersOf(`https://${ip}:6443/`)).to.eql(['cp-1:6443', 'cp-2:6443', 'cp-3:6443']);
    }
    expect((await healthy()).vips.map(({ standbys }) => standbys.length)).to.eql([1, 1]);
    expect((await succeed('apply', inventory)).changed).to.equal(false);
  });

  it('reloads and rolls back with no failed request and no restart', async () => {
    const before = await masters();
    const stats = { listen: 'all', password: 'a lab password' };
    const metrics = () => get(`http://${BUSINESS}:8404/metrics`, { auth: 'admin:a lab password' });
    const { failures } = await underLoad(SITE, async () => {
      const report = await succeed('apply --hosts balancers', { ...inventory, loadBalancer: { stats } });
      expect(changesOf(report, 'lb-1')).to.include('reload haproxy');
      expect((await metrics()).body).to.include('haproxy_backend_status');
      await succeed('rollback --hosts balancers', inventory);
    });
    expect(failures).to.eql([]);
    expect(await metrics().catch(({ code }) => code)).to.equal('ECONNREFUSED');
    expect(await masters()).to.eql(before);
  });

  it('changes what Keepalived agrees on, and rolls that back, with never two holders', async () => {
    const vrrpIps = inventory.vrrpIps.map((vip, index) => ({ ...vip, routerId: 70 + index }));
    const change = async () => {
      await succeed('apply --hosts balancers', { ...inventory, vrrpIps });
      await succeed('rollback --hosts balancers', inventory);
    };
    const { result, wasSplit } = await watchHolders(BUSINESS, () => underLoad(SITE, change, { longLived: 0 }));
    expect(result.failures).to.eql([]);
    expect(wasSplit).to.equal(false);
    await healthy();
  });

  it('ends business connections for maintenance, in old workers too, and no technical one', async () => {
    const old = await openConnection(`https://${BUSINESS}/`);
    await lab.exec(await holderOf(BUSINESS), 'systemctl reload haproxy');
    await healthy();
    const business = await openConnection(SITE);
    const { failures } = await underLoad(`http://${TECHNICAL}/`, async () => {
      await succeed('maintenance on --drain-timeout 1s --message Soon', inventory);
      expect(await get(SITE)).to.include({ status: 503, body: 'Soon' });
      expect([await isCut(old), await isCut(business)]).to.eql([true, true]);
    }).finally(() => succeed('maintenance off', inventory));
    expect(failures).to.eql([]);
    expect((await get(SITE)).status).to.equal(200);
  });

  it('drains a worker and resumes it, with no failed request', async () => {
    const drain = async () => {
      await succeed('traffic drain w-1', inventory);
      expect(await answersOf(SITE)).to.eql(['w-2:80']);
      await succeed('traffic resume w-1', inventory);
    };
    expect((await underLoad(SITE, drain, { longLived: 0 })).failures).to.eql([]);
    expect(await answersOf(SITE)).to.eql(['w-1:80', 'w-2:80']);
  });

  it('hands the VIPs over in each direction', async () => {
    for (let count = 0; count < 2; count++) {
      const holder = await holderOf(BUSINESS);
      await succeed(['traffic', 'drain', holder], inventory);
      await holderOf(BUSINESS, { except: holder });
      await waitFor('the VIP to serve', () => isServed(SITE));
      await succeed(['traffic', 'resume', holder], inventory);
      await healthy();
    }
  });

  it('fails over when the holder loses power, and back when the next one loses its link', async () => {
    const first = await holderOf(BUSINESS);
    await lab.powerOff(first);
    await waitFor('the standby to serve', () => isServed(SITE), { timeout: 5000 });
    await lab.powerOn(first);
    await healthy();
    const second = await holderOf(BUSINESS, { except: first });
    await lab.cutLink(second);
    await waitFor('the first to serve again', () => isServed(SITE), { timeout: 5000 }).finally(() =>
      lab.restoreLink(second),
    );
    await healthy();
  });
}
