import { expect } from 'chai';
import { changesOf, provisionJson, statusesOf, succeed } from '../../support/cli.ts';
import { waitFor } from '../harness/index.ts';
import { BUSINESS, get, TECHNICAL, underLoad } from '../support/traffic.ts';
import { holderOf } from '../support/vips.ts';
import {
  apply,
  at,
  authority,
  BALANCERS,
  CONTROLLER,
  connect,
  curl,
  EDGE,
  handshake,
  lab,
  PUBLIC,
  route,
  tally,
  withRouters,
  workers,
} from './support.ts';

const LOADED = `http://${BUSINESS}/`;
const LOAD = { headers: { host: 'shop.example.test' } };
const onWorkers = (name, more = {}) => route(name, { servers: undefined, to: 'worker', targetPort: 80, ...more });
const inventoryOf = (routes, router = {}) => withRouters([{ ...PUBLIC, spareBackends: 2, ...router }], routes);
const FIRST = [route('shop', { servers: at('a', 'b') }), route('gone', { servers: at('a', 'b') }), onWorkers('old')];
const SECOND = [
  route('shop', { servers: at('b'), weight: 1, alternateBackends: [{ servers: at('c'), weight: 3 }] }),
  onWorkers('old'),
  route('new', { path: '/a;b', servers: at('a', 'b', 'c') }),
  onWorkers('pods'),
  route('edge', { tls: EDGE }),
  route('through', { servers: at('tls'), tls: { termination: 'passthrough' } }),
];
const actionsOf = (report) => changesOf(report, 'lb-1').filter((change) => /^(reload|switch|restart)/.test(change));
const reloadByHand = async () => {
  const before = await workers();
  await Promise.all(BALANCERS.map((name) => lab.exec(name, 'systemctl reload haproxy')));
  await waitFor('new workers', async () => (await workers()).every((worker, index) => worker !== before[index]));
};

async function expectSecond() {
  const { b, c, ...others } = await tally('http://shop.example.test/', 40);
  expect(others).to.eql({});
  expect([b, c].map((share) => Math.round(share / 10))).to.eql([1, 3]);
  expect(await tally('http://new.example.test/a;b', 12)).to.have.keys('a', 'b', 'c');
  expect((await curl('http://gone.example.test/')).status).to.equal(503);
  expect((await curl('https://edge.example.test/', '-k')).headers['set-cookie']).to.match(/^route-.*Secure/);
  expect(await handshake('through.example.test')).to.equal('inside.test');
}

export function describeChanges() {
  it('moves servers, weights and plain routes without a reload or a lost request', async () => {
    await apply(inventoryOf(FIRST));
    const before = await workers();
    const { result, failures } = await underLoad(
      LOADED,
      () => succeed('task router --hosts balancers', inventoryOf(SECOND)),
      LOAD,
    );
    expect(actionsOf(result)).to.eql(['switch the routes']);
    expect(failures).to.eql([]);
    await expectSecond();
    expect(await workers()).to.eql(before);
  });

  it('drains a node from routes, of clients with a cookie too, and shows it in the status', async () => {
    const inventory = inventoryOf(SECOND);
    const { body, headers } = await curl('http://pods.example.test/');
    const [drained, other] = body.startsWith('w-1') ? ['w-1', 'w-2'] : ['w-2', 'w-1'];
    await succeed(`traffic drain ${drained}`, inventory);
    expect(await tally('http://pods.example.test/', 4, '-b', headers['set-cookie'].split(';')[0])).to.eql({
      [other]: 4,
    });
    expect(await tally('http://old.example.test/', 4)).to.eql({ [other]: 4 });
    const { backends, certificates } = await succeed('status', inventory);
    expect(backends).to.deep.include({ name: 'default/pods@public', up: [other], drained: [drained], down: [] });
    expect(backends).to.deep.include({ name: 'default/shop@public', up: at('b', 'c'), drained: [], down: [] });
    expect(certificates.map(({ subject }) => subject)).to.eql(['CN=provision router']);
    await succeed(`traffic resume ${drained}`, inventory);
    for (const name of ['pods', 'old'])
      expect(await tally(`http://${name}.example.test/`, 8)).to.have.keys('w-1', 'w-2');
  });

  it('keeps the files in step: a reload by hand changes nothing, not even where a cookie leads', async () => {
    const url = 'http://new.example.test/a;b';
    const { server, headers } = await curl(url);
    const cookie = ['-b', `mine=1; ${headers['set-cookie'].split(';')[0]}; route-0123456789abcdef=x`];
    expect(await tally(url, 6, ...cookie)).to.eql({ [server]: 6 });
    expect((await curl(url, ...cookie)).seen.cookie).to.equal('mine=1; route-0123456789abcdef=x');
    await reloadByHand();
    expect(await tally(url, 6, ...cookie)).to.eql({ [server]: 6 });
    await expectSecond();
    expect((await succeed('plan --hosts balancers', inventoryOf(SECOND))).changed).to.equal(false);
  });

  it('answers 503 during maintenance, over TLS too, and ends routed connections', async () => {
    const inventory = inventoryOf(SECOND);
    const open = connect('GET / HTTP/1.1\r\nHost: shop.example.test\r\n\r\n');
    await waitFor('an answer', () => open.received.includes('200'));
    await succeed('maintenance on --message Later --drain-timeout 0s', inventory);
    for (const url of ['http://shop.example.test/', 'https://edge.example.test/'])
      expect(await curl(url, '-k')).to.include({ status: 503, body: 'Later' });
    expect(await handshake('through.example.test')).to.equal(undefined);
    await waitFor('the connection to end', () => open.isClosed);
    expect((await get(`http://${TECHNICAL}/`)).status).to.equal(200);
    await succeed('maintenance off', inventory);
    expect((await curl('http://shop.example.test/')).status).to.equal(200);
  });

  describe('[long] changes', () => {
    beforeEach(() => apply(inventoryOf(SECOND)));
    const changed = (more) => [{ ...SECOND[0], ...more }, ...SECOND.slice(1)];

    it('reloads for anything else, and loses no request', async () => {
      const before = await workers();
      const { result, failures } = await underLoad(LOADED, () => apply(inventoryOf(changed({ timeout: '9s' }))), LOAD);
      expect(actionsOf(result)).to.eql(['reload haproxy']);
      expect(failures).to.eql([]);
      expect(await workers()).not.to.include.members([before[0]]);
    });

    it('loses no request over TLS through a reload', async () => {
      const work = () => apply(inventoryOf(changed({ timeout: '8s' })));
      const { failures } = await underLoad(`https://${BUSINESS}/`, work, { headers: { host: 'edge.example.test' } });
      expect(failures).to.eql([]);
    });

    it('plans a reload when the spare backends are used up', async () => {
      const upTo = (count) =>
        inventoryOf([...SECOND, ...Array.from({ length: count }, (_, index) => route(`more${index}`))]);
      expect(actionsOf(await apply(upTo(2)))).to.eql(['switch the routes']);
      expect(actionsOf(await apply(upTo(3)))).to.eql(['reload haproxy']);
      expect((await curl('http://more2.example.test/')).status).to.equal(200);
    });

    it('changes the servers of a re-encrypt route without a reload, and still verifies them', async () => {
      const tls = {
        termination: 'reencrypt',
        destinationCACertificate: authority.file,
        destinationName: 'inside.test',
      };
      const withServers = (servers) => inventoryOf([...SECOND, route('again', { servers, tls })]);
      await apply(withServers(at('tls')));
      const before = await workers();
      await apply(withServers([...at('twin'), 'w-1:443']));
      expect(await tally('https://again.example.test/', 6, '-k')).to.eql({ twin: 6 });
      expect(await workers()).to.eql(before);
    });

    for (const [way, more] of Object.entries({ 'at run time': {}, 'by a reload': { timeout: '7s' } })) {
      it(`undoes a change ${way} that leaves a route without a healthy server, and never reaches the holder`, async () => {
        const holder = await holderOf(BUSINESS);
        const broken = inventoryOf(changed({ servers: [`${CONTROLLER}:9`], alternateBackends: [], ...more }));
        const { result, failures } = await underLoad(
          LOADED,
          () => provisionJson('apply --hosts balancers', broken),
          LOAD,
        );
        expect(statusesOf(result)).to.eql({
          [BALANCERS.find((name) => name !== holder)]: 'rolled-back',
          [holder]: 'not-reached',
        });
        expect(JSON.stringify(result.nodes)).to.match(/have none.*http:public:default:shop/);
        expect(failures).to.eql([]);
      });
    }

    it('rolls back changes of both kinds, and keeps a drain', async () => {
      await apply(inventoryOf(changed({ servers: at('a'), alternateBackends: [] })));
      await apply(inventoryOf(changed({ servers: at('a'), alternateBackends: [], allow: '192.0.2.13' })));
      await succeed('traffic drain w-1', inventoryOf(SECOND));
      const { runs } = await succeed('history --hosts balancers', inventoryOf(SECOND));
      expect(actionsOf(await succeed('rollback --hosts balancers', inventoryOf(SECOND)))).to.include('reload haproxy');
      expect(await tally('http://shop.example.test/', 4)).to.eql({ a: 4 });
      await succeed(`rollback ${runs[2].run} --hosts balancers`, inventoryOf(SECOND));
      await expectSecond();
      expect(await tally('http://pods.example.test/', 4)).to.eql({ 'w-2': 4 });
      await apply(inventoryOf([...SECOND, onWorkers('late')]));
      expect(await tally('http://late.example.test/', 4)).to.eql({ 'w-2': 4 });
      await succeed('traffic resume w-1', inventoryOf(SECOND));
      expect(await tally('http://late.example.test/', 8)).to.have.keys('w-1', 'w-2');
    });

    it('shares one backend among routes that are alike, which they join and leave without a reload', async () => {
      const sharing = (routes) => inventoryOf([...SECOND, ...routes], { shareBackends: true, spareBackends: 1 });
      await apply(sharing([]));
      const before = await workers();
      const alike = ['x', 'y', 'z'].map((name) => onWorkers(name));
      await apply(sharing(alike));
      expect(await tally('http://y.example.test/', 8)).to.have.keys('w-1', 'w-2');
      await apply(sharing(alike.with(1, route('y'))));
      expect(await tally('http://y.example.test/', 4)).to.eql({ a: 4 });
      expect(await tally('http://z.example.test/', 8)).to.have.keys('w-1', 'w-2');
      expect(await workers()).to.eql(before);
    });

    it('reloads when the runtime API does not do what it is asked', async () => {
      const before = await workers();
      const occupy =
        'echo add server http:public:default:shop/192.0.2.1:9001 192.0.2.1:9 | socat - /var/lib/haproxy/provision.sock';
      await Promise.all(BALANCERS.map((name) => lab.exec(name, occupy)));
      await apply(inventoryOf(changed({ servers: at('a', 'b'), alternateBackends: [] })));
      expect(await tally('http://shop.example.test/', 4)).to.eql({ a: 2, b: 2 });
      expect(await workers()).not.to.include.members([before[0]]);
    });
  });
}
