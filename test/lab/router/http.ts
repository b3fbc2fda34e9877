import { expect } from 'chai';
import { waitFor } from '../harness/index.ts';
import { BUSINESS, get, TECHNICAL } from '../support/traffic.ts';
import { at, CONTROLLER, connect, curl, EDGE, held, lab, route, tally } from './support.ts';

const AWKWARD = `100% "a" 'b'  $HOME \\n #c %[src] {d} if é`;
const shop = (name, path, server) => route(name, { host: 'shop.example.test', path, servers: at(server) });

export const HTTP_ROUTES = [
  shop('cart', '/cart', 'b'),
  shop('shop', undefined, 'a'),
  shop('items', '/cart/items/', 'c'),
  shop('accents', '/café;v=1', 'c'),
  route('rest', {
    host: 'www.example.test',
    wildcardPolicy: 'Subdomain',
    servers: undefined,
    to: 'worker',
    targetPort: 80,
  }),
  route('stolen', { namespace: 'other', host: 'shop.example.test', path: '/stolen', servers: at('c') }),
  route('weighted', { servers: at('a', 'b'), weight: 20, alternateBackends: [{ servers: at('c'), weight: 80 }] }),
  route('sticky', { servers: at('a', 'b', 'c') }),
  route('named', { servers: at('a', 'b'), cookie: { name: 'cart', sameSite: 'Lax' }, tls: EDGE }),
  route('source', { servers: at('a', 'b', 'c'), cookie: false, balance: 'source' }),
  route('least', { servers: at('a', 'b'), cookie: false, balance: 'leastconn' }),
  route('random', { servers: at('a', 'b'), cookie: false, balance: 'random' }),
  route('hasty', { timeout: '200ms', tunnelTimeout: '200ms' }),
  route('headers', { requestHeaders: { 'X-Awkward': AWKWARD, 'X-Tier': 'route' } }),
  route('allowed', { allow: ['192.0.2.13', '198.51.100.7/24'] }),
  route('requests', { rateLimit: { requestRate: 3 } }),
  route('connections', { rateLimit: { connectionRate: 2 } }),
  route('concurrent', { rateLimit: { concurrentConnections: 2 } }),
];

const hold = (host) => connect(`GET /hold HTTP/1.1\r\nHost: ${host}\r\n\r\n`);
const upgrade = (host) =>
  connect(
    `GET / HTTP/1.1\r\nHost: ${host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n`,
  );

export function describeHttp() {
  afterEach(() => held.forEach((response) => response.destroy()));

  it('routes by host and longest path, in whole segments', async () => {
    const expected = {
      '/': 'a',
      '/cart': 'b',
      '/cart?x=/cart/items/': 'b',
      '/cart/': 'b',
      '/cart/items': 'b',
      '/cart/items/7': 'c',
      '/cartoon': 'a',
      '/Cart': 'a',
      '/caf%C3%A9;v=1/x': 'c',
      '/stolen': 'a',
    };
    const found = {};
    for (const path of Object.keys(expected)) found[path] = (await curl(`http://shop.example.test${path}`)).server;
    expect(found).to.eql(expected);
    expect((await curl('http://x/cart', '-H', 'Host: SHOP.Example.test.:80')).server).to.equal('b');
    expect((await curl('http://x/', '-H', 'Host: shop.example.test/cart')).status).to.equal(400);
  });

  it('serves one label of a wildcard, and answers other hosts with 503', async () => {
    expect(await tally('http://any.example.test/', 4)).to.eql({ 'w-1': 2, 'w-2': 2 });
    for (const host of ['example.test', 'a.b.example.test', 'shop.example.testx', BUSINESS])
      expect((await curl(`http://${host}/`)).status, host).to.equal(503);
  });

  it('leaves other addresses and ports to the TCP frontends', async () => {
    expect((await get(`http://${TECHNICAL}/`)).body).to.match(/^w-\d:80$/);
    expect((await get(`https://${BUSINESS}:6443/`)).body).to.match(/^cp-\d:6443$/);
  });

  it("splits a backend's weight among its servers", async () => {
    const { a, b, c } = await tally('http://weighted.example.test/', 100);
    expect(c).to.be.within(77, 83);
    for (const share of [a, b]) expect(share).to.be.within(8, 12);
  });

  it('keeps a client on one server with a cookie', async () => {
    const { server, headers } = await curl('http://sticky.example.test/');
    expect(headers['set-cookie'])
      .to.match(/HttpOnly/)
      .and.not.match(/Secure/);
    expect(await tally('http://sticky.example.test/', 6, '-b', headers['set-cookie'].split(';')[0])).to.eql({
      [server]: 6,
    });
    expect(await tally('http://sticky.example.test/', 6)).to.eql({ a: 2, b: 2, c: 2 });
    expect((await curl('https://named.example.test/')).headers['set-cookie']).to.match(/^cart=.*Secure; SameSite=Lax/);
    expect((await curl('http://source.example.test/')).headers).not.to.have.property('set-cookie');
  });

  it('balances by source, by least connections and at random', async () => {
    expect(Object.values(await tally('http://source.example.test/', 9))).to.eql([9]);
    expect(await tally('http://random.example.test/', 40)).to.have.keys('a', 'b');
    hold('least.example.test');
    await waitFor('a held request', () => held.size === 1);
    expect(Object.values(await tally('http://least.example.test/', 6))).to.eql([6]);
  });

  it("obeys a route's own timeouts", async () => {
    const tunnel = upgrade('hasty.example.test');
    const answers = await Promise.all(['hasty', 'shop'].map((name) => curl(`http://${name}.example.test/slow`)));
    expect(answers.map(({ status }) => status)).to.eql([504, 200]);
    await waitFor('the idle WebSocket to be closed', () => tunnel.isClosed);
    expect(tunnel.received).to.match(/^HTTP\/1.1 101/);
  });

  it('tells servers about the client, and drops what only it may say', async () => {
    const forged = [
      'X-Forwarded-For: 203.0.113.9',
      'X-Forwarded-Proto: https',
      'Proxy: x',
      'X-SSL-Client-DN: x',
      'x_ssl_client_cn: x',
    ];
    const { seen } = await curl('http://Shop.example.test/', ...forged.flatMap((header) => ['-H', header]));
    expect(seen).to.include({
      host: 'shop.example.test',
      'x-forwarded-for': `203.0.113.9, ${CONTROLLER}`,
      'x-forwarded-host': 'shop.example.test',
      'x-forwarded-port': '80',
      'x-forwarded-proto': 'http',
      forwarded: `for=${CONTROLLER};host="shop.example.test";proto=http`,
    });
    expect(Object.keys(seen).filter((name) => /ssl|proxy/.test(name))).to.eql([]);
  });

  it("sets the router's and the route's headers, to the letter", async () => {
    const { seen } = await curl('http://headers.example.test/', '-H', 'X-Tier: client');
    expect(Buffer.from(seen['x-awkward'], 'latin1').toString()).to.equal(AWKWARD);
    expect(seen['x-tier']).to.equal('route');
    expect((await curl('http://shop.example.test/')).seen['x-tier']).to.equal('router');
  });

  it('carries a WebSocket', async () => {
    const tunnel = upgrade('shop.example.test');
    await waitFor('the upgrade', () => /^HTTP\/1.1 101[^]*\r\n\r\n/.test(tunnel.received));
    tunnel.socket.write('there and back');
    await waitFor('the echo', () => tunnel.received.endsWith('there and back'));
    tunnel.socket.destroy();
  });

  it('cuts off a client that never finishes its request', async () => {
    const slow = connect('GET / HTTP/1.1\r\nHost: shop.example.test\r\n');
    await waitFor('the cut', () => slow.isClosed, { timeout: 8000 });
    expect(slow.received).to.match(/^HTTP\/1.1 408/);
  });

  it('serves only the sources on an allow list', async () => {
    expect((await curl('http://allowed.example.test/', '-H', 'X-Forwarded-For: 192.0.2.13')).status).to.equal(403);
    expect((await lab.exec('cp-1', `curl -sS -H 'Host: allowed.example.test' ${BUSINESS}`)).stdout).to.include(
      '"server":"a"',
    );
  });

  it('answers 429 beyond the rate of requests, for that source and route only', async () => {
    expect(await tally('http://requests.example.test/', 5)).to.eql({ a: 3, 429: 2 });
    expect((await lab.exec('cp-1', `curl -sS -H 'Host: requests.example.test' ${BUSINESS}`)).stdout).to.include(
      '"server":"a"',
    );
    expect((await curl('http://shop.example.test/')).status).to.equal(200);
  });

  it('answers 429 beyond the rate of connections, however many requests each carries', async () => {
    expect(await tally('http://connections.example.test/', 5)).to.eql({ a: 5 });
    expect(await tally('http://connections.example.test/', 4, '-H', 'Connection: close')).to.have.property('429');
  });

  it('answers 429 beyond the concurrent connections, until one ends', async () => {
    hold('concurrent.example.test');
    hold('concurrent.example.test');
    await waitFor('two held requests', () => held.size === 2);
    expect((await curl('http://concurrent.example.test/')).status).to.equal(429);
    [...held][0].end();
    await waitFor('room', async () => (await curl('http://concurrent.example.test/')).status === 200);
  });
}
