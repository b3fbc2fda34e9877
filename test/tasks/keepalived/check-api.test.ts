import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { expect } from 'chai';
import { shellScript } from '../../../lib/remote/quote.ts';
import { describeOnScratch, scratchCluster } from '../../engine/support/scratch-cluster.ts';
import { makeAuthority } from '../../support/pki.ts';

describeOnScratch("Keepalived's check of an API server that turns anonymous requests away", () => {
  let [cluster, server, client, readiness] = [];
  before(async () => {
    const authority = makeAuthority('cluster');
    const [own, admin] = ['api', 'admin'].map((name) => authority.issue(name));
    const [cert, key, ca] = [own.certificate, own.key, authority.file].map((file) => readFileSync(file));
    client = admin;
    server = createServer({ cert, key, ca, requestCert: true, rejectUnauthorized: false }, (request, response) =>
      response.writeHead(request.socket.authorized ? readiness : 401).end(),
    ).listen(0, '127.0.0.1');
    await once(server, 'listening');
    cluster = await scratchCluster(['one']);
  });
  after(() => {
    cluster.stop();
    server.close();
  });

  async function passes(status) {
    readiness = status;
    const url = `https://127.0.0.1:${server.address().port}/readyz`;
    const shell = await cluster.nodes.one.openShell();
    // A busy test machine may need longer than a VIP can wait.
    const script = shellScript('tasks/keepalived/shell/check-api.sh', url).replace('0.9', '30');
    return (await shell.run(script)).status === 0;
  }

  it("passes on any answer without a client certificate, and goes by the server's readiness with one", async () => {
    expect(await passes(500)).to.equal(true);
    cluster.nodes.one.write('/var/lib/k0s/pki/admin.crt', readFileSync(client.certificate));
    cluster.nodes.one.write('/var/lib/k0s/pki/admin.key', readFileSync(client.key));
    expect([await passes(500), await passes(200)]).to.eql([false, true]);
  });
});
