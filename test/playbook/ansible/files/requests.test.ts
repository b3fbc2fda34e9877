import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { describeOnScratch } from '../../../engine/support/scratch-cluster.ts';
import { useNode } from './support.ts';

const LARGE = 'x'.repeat(2 ** 20 + 1);
const digest = createHash('sha256').update(LARGE).digest('hex');
// All that the script needs besides the client, so that a PATH can leave curl out.
const TOOLS = 'base64 cat cut date grep gzip ln mkdir mv rm sha1sum sha256sum stat';

for (const client of ['curl', 'wget']) {
  describeOnScratch(`Ansible's get_url and uri, with ${client}${client === 'wget' ? ' [long]' : ''}`, () => {
    const lab = useNode();
    let [server, base, seen] = [];
    const environment = { PATH: '/run/tools', no_proxy: '127.0.0.1', http_proxy: '' };
    const getUrl = (path, more) => ({ get_url: { url: base + path, dest: '/srv/tool', ...more }, environment });
    const uri = (path, more = {}) => ({ uri: { url: base + path, ...more }, environment });

    before(async () => {
      const answer = async (request, response) => {
        const { url, method, headers } = request;
        seen.push(url);
        const echo = JSON.stringify({
          method,
          body: await text(request),
          type: headers['content-type'],
          key: headers['x-key'],
        });
        const isKnown = headers.authorization === `Basic ${btoa('me:p"w')}`;
        const [status, head, body] = {
          '/tool': [200, {}, LARGE],
          '/sums': [200, {}, `${digest}  tool\n`],
          '/moved': [302, { location: '/named' }, ''],
          '/named': [200, { 'content-disposition': 'attachment; filename="real.txt"' }, 'small'],
          '/echo': [201, { 'content-type': 'application/json', 'x-a-b': 'c' }, echo],
          '/private': isKnown ? [200, {}, 'in'] : [401, { 'www-authenticate': 'Basic realm="r"' }, 'out'],
          'http://files.example.test/a': [200, {}, 'by proxy'],
        }[url] ?? [404, {}, 'gone'];
        response.writeHead(status, head).end(body);
      };
      server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
      await once(server, 'listening');
      base = `http://127.0.0.1:${server.address().port}`;
    });
    after(() => server.close());
    beforeEach(function () {
      seen = [];
      if (!lab.node.exec(`command -v ${client} || true`)) this.skip();
      lab.node.exec(
        `mkdir /run/tools && for tool in ${client} ${TOOLS}; do ln -s "$(command -v $tool)" /run/tools/; done`,
      );
    });

    it('downloads once, and not for a plan, and a rollback brings the old file back', async () => {
      lab.node.write('/srv/tool', 'old');
      await lab.roundTrip([getUrl('/tool', { checksum: `sha256:${digest}`, mode: '0755' })], {}, () => {
        expect(lab.node.exec('stat -c "%a %s" /srv/tool; ls /var/lib/provision/downloads')).to.equal(
          `755 ${LARGE.length}`,
        );
      });
      expect(seen).to.eql(['/tool']);
    });

    it('plans a download into a folder that is still to come, and fails without one', async () => {
      const tasks = [{ file: { path: '/srv/bin', state: 'directory' } }, getUrl('/named', { dest: '/srv/bin/tool' })];
      expect((await lab.play(tasks.slice(1), {}, { dryRun: true })).ok).to.equal(false);
      await lab.roundTrip(tasks, {}, () => expect(lab.node.read('/srv/bin/tool')).to.equal('small'));
    });

    it('keeps nothing of a download with the wrong checksum', async () => {
      const { failed, msg } = await lab.result(getUrl('/tool', { checksum: `sha256:${'a'.repeat(64)}` }));
      expect([failed, msg]).to.eql([
        true,
        `The checksum for /srv/tool did not match ${'a'.repeat(64)}; it was ${digest}.`,
      ]);
      expect(lab.node.exec('find /srv/tool /var/lib/provision/downloads -type f 2>/dev/null; true')).to.equal('');
    });

    it('takes a checksum from a list, and with `force` changes only what differs', async () => {
      expect(await lab.result(getUrl('/tool', { checksum: `sha256:${base}/sums` }))).to.include({ changed: true });
      expect(await lab.result(getUrl('/tool', { force: true }))).to.include({ changed: false, status_code: 200 });
      expect(seen).to.eql(['/sums', '/tool', '/tool']);
    });

    it("follows a redirect, and takes the server's name in a folder", async () => {
      expect(await lab.result(getUrl('/moved', { dest: '/srv' }))).to.include({ dest: '/srv/real.txt', size: 5 });
      expect(await lab.result(getUrl('/nothing'))).to.include({ failed: true, status_code: 404 });
    });

    it('goes through the proxy of `environment`', async () => {
      const get_url = { url: 'http://files.example.test/a', dest: '/srv/a' };
      await lab.result({ get_url, environment: { ...environment, http_proxy: base } });
      expect(lab.node.read('/srv/a')).to.equal('by proxy');
    });

    it('sends JSON, and reads the answer', async () => {
      const options = {
        method: 'PUT',
        body: { a: [1] },
        body_format: 'json',
        headers: { 'X-Key': 'k' },
        status_code: '200,201',
      };
      const result = await lab.result(uri('/echo', options));
      expect(result).to.include({ changed: false, status: 201, x_a_b: 'c' });
      expect(result.json).to.eql({ method: 'PUT', body: '{"a": [1]}', type: 'application/json', key: 'k' });
    });

    it('logs in, and fails for another status', async () => {
      const login = { url_username: 'me', url_password: 'p"w', return_content: true };
      expect(await lab.result(uri('/private', login))).to.include({ status: 200, content: 'in' });
      expect((await lab.result(uri('/private'))).msg).to.equal(
        'Status code was 401 and not [200]: HTTP Error 401: Unauthorized',
      );
      const form = (body) => uri('/echo', { method: 'POST', status_code: 201, body_format: 'form-urlencoded', body });
      expect((await lab.result(form([['a', 'b c']]))).json.body).to.equal('a=b+c');
      expect((await lab.result(form(['a', { b: 'c' }]))).msg).to.include('a list of pairs');
      const moved = await lab.result(uri('/moved', { follow_redirects: 'none', status_code: 302 }));
      expect(moved).to.include({ status: 302, location: `${base}/named` });
    });

    it('sends nothing for a plan', async () => {
      const report = await lab.play([uri('/echo', { method: 'POST' }), uri('/named')], {}, { dryRun: true });
      expect([report.ok, seen]).to.eql([true, []]);
    });
  });
}
