import { expect } from 'chai';
import { provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, setUpBalancers } from './support/nodes.ts';
import { playbook } from './support/playbooks.ts';
import { isServed, TECHNICAL } from './support/traffic.ts';
import { holderOf } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];
const SITE = `http://${TECHNICAL}/`;

describe('the last healthy balancer', () => {
  const inventory = balancerInventory(lab);
  before(() => setUpBalancers(lab));
  const bothRun = () =>
    Promise.all(
      BALANCERS.map((name) => lab.exec(name, 'systemctl is-active haproxy && systemctl is-active keepalived')),
    );

  it('survives a rollback while the node of the last run cannot be reached', async () => {
    await succeed(
      ['apply', '--hosts', 'w-1', ...playbook([{ file: { path: '/etc/motd', content: 'hello' } }])],
      inventory,
    );
    const cutOff = {
      ...inventory,
      nodes: inventory.nodes.map((node) => (node.name === 'w-1' ? { ...node, ssh: { port: 9 } } : node)),
    };
    const report = await provisionJson('rollback --yes', cutOff);
    expect(report).to.include({ exitCode: 1, changed: false });
    expect(report.stopped.message).to.equal('the last run cannot be told while the history of w-1 cannot be read');
    await bothRun();
  });

  it('survives a rollback of the run that set it up', async () => {
    const report = await provisionJson('rollback --yes --hosts balancers', inventory);
    expect(report).to.include({ exitCode: 1, changed: false });
    expect(report.nodes[0].error).to.match(
      /^"stop \w+" would take the last healthy one .*: it would stay stopped on lb-\d, lb-\d$/,
    );
    await bothRun();
  });

  // The nodes share one clock, so their notes of each outage can be compared.
  const outage =
    'date +%s%N >>/run/outages; systemctl stop haproxy; sleep 0.3; systemctl start haproxy; date +%s%N >>/run/outages';
  const step = playbook([{ command: { cmd: outage, disruptive: true } }]);

  for (const [title, rounds] of [
    ['survives two controllers that race', 2],
    ['survives two controllers that race 50 times [long]', 50],
  ]) {
    it(title, async function () {
      this.timeout(rounds * 60_000);
      await Promise.all(BALANCERS.map((name) => lab.exec(name, 'rm -f /run/outages')));
      for (let round = 0; round < rounds; round++) {
        const reports = await Promise.all(
          BALANCERS.map((name) => succeed(['apply', '--hosts', name, ...step], inventory)),
        );
        expect(reports.map(statusesOf)).to.eql(BALANCERS.map((name) => ({ [name]: 'changed' })));
        await waitFor('the VIP to serve', () => isServed(SITE));
      }
      const notes = await Promise.all(BALANCERS.map((name) => lab.exec(name, 'paste - - </run/outages')));
      const outages = notes
        .flatMap(({ stdout }) => stdout.split('\n'))
        .toSorted()
        .map((line) => line.split('\t'));
      expect(outages).to.have.length(2 * rounds);
      expect(outages.filter(([start], index) => start < outages[index - 1]?.[1])).to.eql([]);
    });
  }

  it('survives the retirement of the holder while its standby could not take over', async () => {
    const holder = await holderOf(TECHNICAL);
    const standby = BALANCERS.find((name) => name !== holder);
    await lab.exec(standby, 'systemctl stop haproxy');
    const nodes = inventory.nodes.map((node) => (node.name === holder ? { ...node, state: 'absent' } : node));
    const report = await provisionJson(`apply --hosts ${BALANCERS.join()}`, { ...inventory, nodes });
    await lab.exec(standby, 'systemctl start haproxy');
    expect(report).to.include({ exitCode: 1, changed: false });
    expect(report.nodes.find(({ name }) => name === holder).error).to.include('no other host is known to be ready');
  });

  it('keeps a hand edit from a rollback, also when a drain has rewritten the file since', async () => {
    await succeed('apply --hosts balancers', { ...inventory, loadBalancer: { maxconn: 300 } });
    await lab.exec('lb-1', "echo '# mine' >>/etc/haproxy/haproxy.cfg");
    await succeed('traffic drain w-1', inventory);
    const { nodes } = await provisionJson('rollback --dry-run --hosts balancers', inventory);
    expect(nodes.map(({ error }) => error?.split(' after')[0])).to.eql([
      '/etc/haproxy/haproxy.cfg was changed by hand',
      undefined,
    ]);
  });

  it('survives two operators who each drain one', async () => {
    const reports = await Promise.all(BALANCERS.map((name) => provisionJson(`traffic drain ${name}`, inventory)));
    expect(reports.filter(({ exitCode }) => exitCode === 0).length).to.be.below(2);
    await waitFor('the VIP to serve', () => isServed(SITE));
  });
});
