import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { execa } from 'execa';
import { succeed } from '../../support/cli.ts';
import { makeAuthority } from '../../support/pki.ts';
import { attachLab } from '../harness/index.ts';
import { balancerInventory, haproxyWorker } from '../support/nodes.ts';
import { BUSINESS } from '../support/traffic.ts';

export const lab = attachLab();
export const CONTROLLER = '192.0.2.1';
export const BALANCERS = ['lb-1', 'lb-2'];
export const PUBLIC = { name: 'public', vips: [BUSINESS] };
export const authority = makeAuthority('Router test CA');

export const withRouters = (routers, routes, more = {}) => balancerInventory(lab, { routers, routes, ...more });
export const apply = (inventory) => succeed('apply --hosts balancers', inventory);
export const workers = () => Promise.all(BALANCERS.map((name) => haproxyWorker(lab, name)));

/** The servers a, b and c speak HTTP, and tls and its twin HTTPS, as inside.test. They run on the controller. */
export const SERVERS = { a: 9001, b: 9002, c: 9003, tls: 9004, twin: 9005 };
export const at = (...names) => names.map((name) => `${CONTROLLER}:${SERVERS[name]}`);
export const route = (name, more = {}) => ({ name, host: `${name}.example.test`, servers: at('a'), ...more });
export const EDGE = { termination: 'edge' };

/** Requests for /hold, which wait until a test ends them. */
export const held = new Set<http.ServerResponse>();

/** Each answers with its name and what it was asked. Gives the function that stops them. */
export async function startServers() {
  const { certificate, key } = authority.issue('inside.test');
  const servers = Object.entries(SERVERS).map(([server, port]) => {
    const answer = ({ url, headers }, response) => {
      if (url === '/hold') return void held.add(response.on('close', () => held.delete(response)));
      const send = () => response.end(JSON.stringify({ server, url, headers }));
      return url === '/slow' ? setTimeout(send, 1500) : send();
    };
    const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
    const created = port < SERVERS.tls ? http.createServer(answer) : https.createServer(tls, answer);
    created.keepAliveTimeout = 0;
    return created.on('upgrade', echoAfterUpgrade).listen(port, CONTROLLER);
  });
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return () => servers.forEach((server) => server.close().closeAllConnections());
}

function echoAfterUpgrade(_request, socket) {
  socket.on('error', () => {});
  socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n');
  socket.write('Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n');
  socket.pipe(socket);
}

function runCurl(args, address) {
  const fixed = [
    '-q',
    '-sS',
    '-m',
    '10',
    '--noproxy',
    '*',
    '--connect-to',
    `::${address}:`,
    '--cacert',
    authority.file,
  ];
  return execa('curl', [...fixed, ...args], { reject: false });
}

/** One request with the real curl, to the business VIP or to `{ address }`. `seen` is what the server was asked. */
export async function curl(url, ...args) {
  const address = args.find((arg) => arg.address)?.address ?? BUSINESS;
  const { stdout, stderr, exitCode } = await runCurl(
    ['-i', '--path-as-is', ...args.filter((arg) => !arg.address), url],
    address,
  );
  const [head, body = ''] = stdout.split('\r\n\r\n');
  const [first, ...lines] = head.split('\r\n');
  const headers = Object.fromEntries(
    lines.map((line) => line.split(/: (.*)/, 2)).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const { server, headers: seen } = body.startsWith('{') ? JSON.parse(body) : {};
  const [version, status = 0] = first.split(' ');
  return { status: Number(status), version, headers, body, server, seen, exitCode, stderr };
}

/** How often each server, or each status without a server, answers so many requests on one connection. */
export async function tally(url, count, ...args) {
  const { stdout } = await runCurl(['-w', '\t%{http_code}\t', ...args, ...Array(count).fill(url)], BUSINESS);
  const counts = {};
  for (const [, body, status] of stdout.matchAll(/([^\t]*)\t(\d+)\t/g)) {
    const name = /^\{"server":"(\w+)|^(w-\d)/.exec(body)?.slice(1).join('') ?? status;
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

/** A handshake with the real openssl. Gives the common name that was shown, or undefined when it failed. */
export async function handshake(name, args = [], target = `${BUSINESS}:443`) {
  const naming = name ? ['-servername', name] : ['-noservername'];
  const { stdout, exitCode } = await execa('openssl', ['s_client', '-connect', target, ...naming, ...args], {
    input: '',
    reject: false,
    timeout: 10_000,
  });
  return exitCode === 0 ? /^subject=.*CN ?= ?(.*)$/m.exec(stdout)?.[1] : undefined;
}

/** A connection to port 80 on which this text was sent. `received` grows as answers come. */
export function connect(text) {
  const connection = { received: '', socket: net.connect(80, BUSINESS), isClosed: false };
  connection.socket
    .on('data', (chunk) => (connection.received += chunk))
    .on('error', () => {})
    .on('close', () => (connection.isClosed = true))
    .write(text);
  return connection;
}
