// The real scripts, on loopback.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { expect } from 'chai';
import { ask } from '../../../lib/remote/probe.ts';
import { collect, startListeners } from '../../../tasks/preflight/listeners.ts';
import { isListening, readSockets } from '../../../tasks/preflight/sockets.ts';
import { tryLinks } from '../../../tasks/preflight/try-links.ts';
import { describeOnScratch } from '../../engine/support/scratch-cluster.ts';
import { isRoot, newFolder, ScratchNode } from '../../engine/support/scratch-node.ts';
import { waitFor } from '../../lab/harness/wait-for.ts';

describeOnScratch("the preflight check's listeners", () => {
  const [from, to] = [2, 3].map((number) => ({ name: `n-${number}`, address: `127.0.0.${number}` }));
  // It keeps its port number from being given to another test.
  const server = createServer((socket) => socket.destroy());
  let node;
  let shell;
  let port;
  const listens = async (protocol) => isListening(await ask(shell, readSockets), to.address, { protocol, port });
  const leftovers = () => readdirSync(node.path('/run')).filter((name) => name.startsWith('provision-preflight'));
  async function outcomesOf(links) {
    const machines = new Map([[to, { sockets: await ask(shell, readSockets) }]]);
    const askAll = async (nodes, question) =>
      new Map(await Promise.all(nodes.map(async (each) => [each, await ask(shell, question(each))])));
    const all = links.map((link) => ({ from, to, ...link }));
    return [...(await tryLinks(all, { machines }, askAll)).values()];
  }

  before(async () => {
    node = await ScratchNode.start({ shared: newFolder() });
    shell = await node.openShell();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    ({ port } = server.address() as AddressInfo);
  });
  after(() => {
    server.close();
    node.stop();
  });

  it('take what is sent, and are gone afterwards', async () => {
    const raw = isRoot ? [{ protocol: 'vrrp' }, { protocol: 'echo', size: 1500 }] : [];
    const ways = [{ protocol: 'tcp', port }, { protocol: 'udp', port }, ...raw];
    expect(await outcomesOf(ways.map((over) => ({ over })))).to.eql(ways.map(() => ({ status: 'ok' })));
    expect([await listens('tcp'), await listens('udp'), leftovers()]).to.eql([false, false, []]);
  });

  it('are not started against an obstacle, and a refusal is then no failure', async () => {
    const [{ status, cause }] = await outcomesOf([{ over: { protocol: 'tcp', port }, obstacle: 'here' }]);
    expect(status).to.equal('skipped');
    expect(cause).to.include('no listener is started here');
  });

  it('start in a session that has lost its leader', async () => {
    const start = startListeners('orphan', [`tcp ${to.address}:${port}`], 60);
    node.write('/run/listen.sh', start.scripts[0]);
    const said = node.exec(`setsid sh -c '{ while [ -d /proc/$$ ]; do sleep 0.01; done; sh /run/listen.sh; } &'`);
    expect([...start.parse([Buffer.from(said)]).values(), await listens('tcp')]).to.eql(['ready', true]);
    expect((await ask(shell, collect('orphan', []))).hasLasted).to.equal(true);
  });

  it('say why they cannot start, and end by themselves when nobody comes back', async () => {
    const started = await ask(shell, startListeners('test', [`tcp ${to.address}:${port}`, `tcp 127.0.0.1:${port}`], 1));
    const [free, taken] = started.values();
    expect(free).to.equal('ready');
    expect(taken).to.include('in use');
    await waitFor('the end', async () => leftovers().length === 0 && !(await listens('tcp')));
  });
});
