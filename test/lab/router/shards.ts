import { createSocket } from 'node:dgram';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { changesOf, provision, provisionJson, succeed } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { waitFor } from '../harness/index.ts';
import { balancerInventory } from '../support/nodes.ts';
import { BUSINESS, get, TECHNICAL } from '../support/traffic.ts';
import { apply, authority, CONTROLLER, curl, EDGE, lab, PUBLIC, route, withRouters, workers } from './support.ts';

const LB_2 = { address: '192.0.2.12' };
const SYSLOG_PORT = 5514;
const metrics = { listen: 'node', password: 'open sesame' };
const ROUTERS = [
  {
    ...PUBLIC,
    routeSelector: 'tier in (web, both)',
    deniedDomains: 'ops.example.test',
    maxconn: 77,
    threads: 3,
    metrics,
    extendedLogging: { target: `${CONTROLLER}:${SYSLOG_PORT}`, facility: 'local3' },
  },
  {
    name: 'internal',
    vips: [TECHNICAL],
    namespaceSelector: 'team=ops',
    routeSelector: 'tier!=web',
    allowedDomains: 'example.test',
    subdomain: 'apps.example.test',
  },
  {
    name: 'forced',
    nodes: 'lb-2',
    httpPort: 8080,
    httpsPort: 8443,
    subdomain: '${namespace}-${name}.forced.test',
    forceSubdomain: true,
  },
];
const ROUTES = [
  route('web', { labels: { tier: 'web' }, tls: { ...EDGE, insecureEdgeTerminationPolicy: 'Allow' } }),
  route('both', { namespace: 'tools', labels: { tier: 'both' } }),
  route('denied', { namespace: 'tools', labels: { tier: 'both' }, host: 'log.ops.example.test' }),
  route('foreign', { namespace: 'tools', labels: { tier: 'both' }, host: 'www.foreign.test' }),
  route('nameless', { namespace: 'tools', host: undefined }),
];
const inventory = withRouters(ROUTERS, ROUTES, { namespaces: [{ name: 'tools', labels: { team: 'ops' } }] });
const admin = async (command) =>
  (await lab.exec('lb-1', `echo '${command}' | socat - /var/lib/haproxy/provision.sock`)).stdout;
const fingerprintOn = async (name) =>
  (await lab.exec(name, 'openssl x509 -noout -fingerprint -in /etc/haproxy/provision-router/tls-generated.pem')).stdout;

export function describeShards() {
  let report;
  before(async () => {
    await apply(withRouters([], []));
    const file = join(scratchFolder(), 'plan.json');
    await succeed(`plan --hosts lb-1 --out ${file}`, inventory);
    await succeed(`apply --plan ${file}`, inventory);
    report = await apply(inventory);
  });

  it('serve what their selectors and domains admit, and nothing else', async () => {
    const hosts = [
      'web.example.test',
      'both.example.test',
      'log.ops.example.test',
      'www.foreign.test',
      'nameless-tools.apps.example.test',
    ];
    const servedAt = async (address) =>
      Promise.all(hosts.map(async (host) => (await curl(`http://${host}/`, { address })).status));
    expect(await servedAt(BUSINESS)).to.eql([200, 200, 503, 200, 503]);
    expect(await servedAt(TECHNICAL)).to.eql([503, 200, 200, 503, 200]);
    expect(JSON.stringify(report.warnings)).to.include('the router public rejects the route tools/denied');
  });

  it('force a subdomain, on the chosen balancer and ports only', async () => {
    expect((await curl('http://default-web.forced.test:8080/', LB_2)).status).to.equal(200);
    expect((await curl('http://web.example.test:8080/', LB_2)).status).to.equal(503);
    expect((await curl('http://default-web.forced.test:8080/', { address: '192.0.2.11' })).exitCode).to.equal(7);
  });

  it('show one generated certificate on balancers that were set up apart, and keep it', async () => {
    const shownAt = async (target) => {
      const { stdout } = await execa('openssl', ['s_client', '-connect', target], { input: '' });
      return (await execa('openssl', ['x509', '-noout', '-fingerprint'], { input: stdout })).stdout;
    };
    const all = [await fingerprintOn('lb-1'), await shownAt(`${BUSINESS}:443`), await shownAt('192.0.2.12:8443')];
    expect(new Set(all).size).to.equal(1);
    expect((await succeed('plan --hosts balancers', inventory)).changed).to.equal(false);
  });

  it('have their maxconn and threads', async () => {
    expect(await admin('show info')).to.include('Nbthread: 3');
    expect(await admin('show stat -1 1 -1')).to.match(/^router:public:http,FRONTEND,,,\d+,\d+,77,/m);
  });

  it('log each request to syslog', async () => {
    const lines = [];
    const syslog = createSocket('udp4', (message) => lines.push(String(message)));
    await new Promise((resolve) => syslog.bind(SYSLOG_PORT, CONTROLLER, resolve));
    try {
      await curl('https://web.example.test/logged', '-k');
      const line = await waitFor('the log line', () => lines.find((text) => text.includes('/logged')));
      expect(line).to.match(/^<158>.* 192\.0\.2\.1:\d+ .*http:public:default:web\/192\.0\.2\.1:9001 .* 200 /);
    } finally {
      syslog.close();
    }
  });

  it('serve metrics on 1936 behind a login, and /healthz without', async () => {
    const ask = (path, ...args) => curl(`http://x:1936${path}`, LB_2, ...args);
    expect([(await ask('/metrics')).status, (await ask('/healthz')).status]).to.eql([401, 200]);
    expect((await ask('/metrics', '-u', 'admin:open sesame')).body).to.include('proxy="http:public:default:web"');
  });

  it('report the ARP sysctls where the kernel has none, and set them where it has', async () => {
    expect(JSON.stringify(report.notes)).to.include('does not offer net.ipv4.neigh.default.gc_thresh');
    // A container has none, so files stand in for them.
    const folder = '/proc/sys/net/ipv4/neigh';
    await lab.exec(
      'lb-1',
      `mount -t tmpfs none ${folder} && mkdir ${folder}/default && cd ${folder}/default && echo 128 >gc_thresh1 && echo 512 >gc_thresh2 && echo 99999 >gc_thresh3`,
    );
    await apply(inventory);
    expect((await lab.exec('lb-1', `cat ${folder}/default/*`)).stdout).to.equal('8192\n32768\n99999');
  });

  it('pass `provision check`', async () => {
    const { all, exitCode } = await provision('check --hosts cp-1', inventory);
    expect(exitCode, all).to.equal(0);
    expect(all).to.include(`${BUSINESS}:6443`).and.not.include(`${BUSINESS}:443`);
  });

  it('change nothing for a key that does not match', async () => {
    const before = await workers();
    const tls = {
      ...EDGE,
      certificate: authority.issue('bad.example.test').certificate,
      key: { file: authority.issue('x').key },
    };
    const refused = await provisionJson('apply --hosts balancers', {
      ...inventory,
      routes: [...ROUTES, route('bad', { tls, labels: { tier: 'web' } })],
      routers: ROUTERS.slice(0, 2),
    });
    expect(refused.nodes.map(({ error }) => error).join()).to.include('routes[5].tls: the key does not match');
    expect(await workers()).to.eql(before);
  });

  it('are not removed by leaving the section out, but by `routers: []`, and come back with a rollback', async () => {
    const refused = await provision('apply --hosts balancers', balancerInventory(lab));
    expect(refused.exitCode).not.to.equal(0);
    expect(refused.all).to.include('routers: []');
    expect((await curl('http://web.example.test/')).server).to.equal('a');
    expect(changesOf(await apply(withRouters([], [])), 'lb-1')).to.include('reload haproxy');
    expect((await get(`http://${BUSINESS}/`)).body).to.match(/^w-\d:80$/);
    expect((await lab.exec('lb-1', 'ls /etc/haproxy')).stdout).not.to.include('router');
    expect((await succeed('plan --hosts balancers', balancerInventory(lab))).changed).to.equal(false);
    await succeed('rollback --hosts balancers', balancerInventory(lab));
    expect((await curl('http://web.example.test/')).server).to.equal('a');
  });
}
