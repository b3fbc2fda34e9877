// Doors to the lab's registry, on the controller. Each demands something, and records what it was shown.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { makeAuthority } from '../../support/pki.ts';
import { attachLab } from '../harness/index.ts';
import { CONTROLLER, GATEWAY } from '../harness/topology.ts';

const lab = attachLab();
const TOKEN = 'a-token-for-pulls';
// `nosy` asks everyone for a login and a certificate, and has no image. `storage` serves the blobs of `strict`.
const NAMES = ['dead', 'nosy', 'strict', 'basic', 'plain', 'storage'] as const;

export const HOSTS_LINE = `${CONTROLLER.address} ${NAMES.map((name) => `${name}.test`).join(' ')}`;

export async function startRegistries(login: { username: string; password: string }) {
  const [servers, clients] = [makeAuthority('Registries'), makeAuthority('Pullers')];
  const { bundle } = servers.issue('registries', { hosts: NAMES.map((name) => `${name}.test`) });
  const tls = { cert: readFileSync(bundle), key: readFileSync(bundle), ca: readFileSync(clients.file) };
  const seen: { name: string; path: string; authorization?: string; hasCertificate: boolean }[] = [];
  const urls: Record<string, string> = {};
  const isLoggedIn = ({ headers }) =>
    headers.authorization === `Basic ${Buffer.from(`${login.username}:${login.password}`).toString('base64')}`;
  const demandLogin = (response) => refuse(response, 'Basic realm="lab"');

  async function giveToken(request, response) {
    const form = new URLSearchParams(await text(request));
    const isRight = form.get('username') === login.username && form.get('password') === login.password;
    if (!isRight && !isLoggedIn(request)) return response.writeHead(401).end();
    return response.end(JSON.stringify({ token: TOKEN, access_token: TOKEN }));
  }

  // As Docker Hub and Quay do, it takes a login only at its token service.
  function strict(request, response) {
    if (request.url.startsWith('/token')) return void giveToken(request, response);
    if (request.headers.authorization !== `Bearer ${TOKEN}`)
      return refuse(response, `Bearer realm="${urls.strict}/token",service="lab"`);
    if (request.url.includes('/blobs/')) return response.writeHead(307, { location: urls.storage + request.url }).end();
    return serve(request, response);
  }

  const doors = {
    dead: [http.createServer(), serve],
    nosy: [
      https.createServer({ ...tls, requestCert: true, rejectUnauthorized: false }),
      (_, response) => demandLogin(response),
    ],
    strict: [https.createServer({ ...tls, requestCert: true }), strict],
    basic: [
      https.createServer(tls),
      (request, response) => (isLoggedIn(request) ? serve(request, response) : demandLogin(response)),
    ],
    plain: [
      http.createServer(),
      (request, response) =>
        /^\/v2\/(hub\/|$)/.test(request.url) ? serve(request, response) : response.writeHead(404).end(),
    ],
    storage: [https.createServer(tls), serve],
  } as const;
  for (const [name, [server, answer]] of Object.entries(doors)) {
    server.on('request', (request, response) => {
      const { url: path, headers, socket } = request;
      const hasCertificate = socket.getPeerX509Certificate?.() !== undefined || socket.authorized === true;
      seen.push({ name, path, authorization: headers.authorization, hasCertificate });
      answer(request, response);
    });
    await once(server.listen(0, CONTROLLER.address), 'listening');
    urls[name] = `${name === 'plain' ? 'http' : 'https'}://${name}.test:${server.address().port}`;
  }
  doors.dead[0].close();

  return {
    urls,
    seen,
    ca: servers.file,
    client: clients.issue('puller'),
    stop() {
      for (const [server] of Object.values(doors)) server.close().closeAllConnections();
    },
  };
}

function refuse(response, challenge) {
  response.writeHead(401, { 'www-authenticate': challenge }).end();
}

function serve({ url, method, headers }, response) {
  const options = {
    host: GATEWAY.address,
    port: 5443,
    servername: 'mirror.corp.test',
    ca: readFileSync(lab.mirrorCaFile),
    path: url.replace('/v2/hub/', '/v2/'),
    method,
    headers: { accept: headers.accept ?? '*/*' },
  };
  https
    .request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
    .on('error', () => response.writeHead(502).end())
    .end();
}
