import { expect } from 'chai';
import { provisionJson, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, mainPids, setUpBalancers } from './support/nodes.ts';
import { failureOf } from './support/proxy.ts';
import { BUSINESS, TECHNICAL, underLoad } from './support/traffic.ts';
import { holderOf } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];
const ROUTE = '198.51.100.0/24';
const APPLY = 'apply --hosts balancers';

const withRaw = (raw, instance?) =>
  balancerInventory(lab, {
    keepalived: { raw },
    vrrpIps: [{ ip: BUSINESS, purpose: 'business', raw: { instance } }, TECHNICAL],
  });
const tracking = (command) =>
  withRaw(
    {
      global: ['notify_fifo /run/vrrp-events'],
      instance: ['notify_backup "/usr/bin/touch /run/was-backup"'],
      sections: `vrrp_script ingress {\n  script "${command}"\n  interval 1\n}\n`,
    },
    ['track_script {\n  ingress\n}', `virtual_routes {\n  to ${ROUTE} dev eth0\n}`],
  );
const inventory = tracking('/usr/bin/test ! -e /run/ingress-down');
const configs = () =>
  Promise.all(BALANCERS.map(async (name) => (await lab.exec(name, 'cat /etc/keepalived/keepalived.conf')).stdout));
const hasRoute = async (name) => (await lab.exec(name, `ip route show ${ROUTE}`)).stdout !== '';

describe("Keepalived's raw lines [long]", () => {
  before(() => setUpBalancers(lab));

  it('are judged by keepalived -t before anything changes', async () => {
    const before = await configs();
    const failure = failureOf(await provisionJson(APPLY, withRaw({ global: ['vrrp_garp_mister_refresh 60'] })));
    expect(failure).to.include('vrrp_garp_mister_refresh').and.include('keepalived.raw');
    expect(await configs()).to.eql(before);
  });

  it('never reach the holder when what they track fails on the standby', async () => {
    const before = await configs();
    const { result, failures } = await underLoad(`http://${BUSINESS}/`, () =>
      provisionJson(APPLY, tracking('/usr/bin/false')),
    );
    expect(failures).to.eql([]);
    expect(result.exitCode, JSON.stringify(result)).to.equal(1);
    expect(await configs(), JSON.stringify(result)).to.eql(before);
  });

  it('go live without a lost request', async () => {
    expect((await underLoad(`http://${BUSINESS}/`, () => succeed(APPLY, inventory))).failures).to.eql([]);
    const holder = await holderOf(BUSINESS);
    await waitFor('the route on the holder', () => hasRoute(holder));
    await lab.exec(holder, 'test -p /run/vrrp-events');
    expect(await succeed('plan --hosts balancers', inventory)).to.include({ changed: false });
  });

  it('move the VIP when what they track fails, which nothing takes for a stuck Keepalived', async () => {
    const holder = await holderOf(BUSINESS);
    const pids = await mainPids(lab, holder, ['keepalived']);
    await lab.exec(holder, 'rm -f /run/was-backup; touch /run/ingress-down');
    const next = await holderOf(BUSINESS, { except: holder });
    await waitFor('the route to follow', () => hasRoute(next));
    const plan = await succeed('plan --hosts balancers', inventory);
    expect(plan.changed).to.equal(false);
    expect(JSON.stringify(plan.warnings)).to.include('raw lines track');
    expect(JSON.stringify(await provisionJson('status --hosts balancers', inventory))).to.include('raw lines track');
    // The watch mends only what its own survey calls stuck.
    const survey = `sed '/^returned=$/,$d' /etc/keepalived/provision-watch; echo 'settled_survey 1; echo "$found"'`;
    expect((await lab.exec(holder, `{ ${survey}; } | sh`)).stdout).to.include(`tracked ${BUSINESS}`);

    await lab.exec(holder, 'rm /run/ingress-down');
    await waitFor('the notify script', () => lab.exec(holder, 'test -e /run/was-backup'));
    expect(await mainPids(lab, holder, ['keepalived'])).to.eql(pids);
  });

  it('are taken out again', async () => {
    const load = await underLoad(`http://${BUSINESS}/`, () => succeed(APPLY, balancerInventory(lab)));
    expect(load.failures).to.eql([]);
    const holder = await holderOf(BUSINESS);
    await waitFor('the route to go', async () => !(await hasRoute(holder)));
  });
});
