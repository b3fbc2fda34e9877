// A runtime passes over a mirror that refuses it, and says nothing. This asks each mirror as a pull would.
import {
  type Finding,
  failed,
  type Probe,
  passed,
  probe,
  quote,
  shellScript,
  skipped,
  uniqueBy,
} from '../../lib/task-api.ts';
import { identityContent } from '../certificates/index.ts';
import { encodeLogin, type Resolve } from './credentials.ts';
import type { Mirror } from './settings.ts';

const UNTRUSTED_CERTIFICATE = 60;
const HANDSHAKE_FAILURES = [35, 55, 56];

export function mirrorChecks(mirrors: Mirror[], resolve: Resolve): Probe<Finding[]>[] {
  return uniqueBy(mirrors, (mirror) => rootOf(mirror) + mirror.certificates.join('')).map((mirror) => {
    const { login, client, certificates, direct } = mirror;
    // As variables of the shell, they are on no command line.
    const values = {
      login: login ? encodeLogin(login, resolve) : '',
      client: client ? identityContent(client, resolve) : '',
      authorities: certificates.join(''),
    };
    const script = [
      ...Object.entries(values).map(([name, value]) => `${name}=${quote(value)}`),
      `runtime_proxy() {\n${shellScript('tasks/proxy/shell/runtime-proxy.sh')}\n}`,
      shellScript('tasks/registry-mirror/shell/ask-mirror.sh', `${rootOf(mirror)}/`, direct ? 'direct' : 'proxy'),
    ];
    return probe(script.join('\n'), (output) => [judgeMirror(mirror, output)]);
  });
}

export function judgeMirror(mirror: Mirror, output: string): Finding {
  const { login, client } = mirror;
  const check = `mirror ${rootOf(mirror).replace(/\/v2$/, '')}`;
  const [, exit, status, challenge] = /^(\d+) (\d+) (\w*)/.exec(output) ?? [];
  if (exit === undefined) return skipped(check, 'the node has no curl');
  // Without the time it took, the same failure reads the same on every node.
  const error = /^curl: \(\d+\) (.*)/m.exec(output)?.[1]?.replace(/ after \d+ m(illisecond)?s/, '') ?? '';
  const aboutClient = client
    ? 'Check that it accepts the certificate in "client".'
    : 'If it demands a certificate, set "client".';
  if (Number(exit) === UNTRUSTED_CERTIFICATE)
    return failed(
      check,
      error,
      'Set "ca" to the CA of the mirror\'s certificate, and check that certificate\'s names and dates.',
    );
  if (HANDSHAKE_FAILURES.includes(Number(exit))) return failed(check, `ends the connection: ${error}`, aboutClient);
  if (exit !== '0')
    return failed(
      check,
      `does not answer: ${error}`,
      'Check "url", and whether it is reached "direct" or through the proxy.',
    );
  if (status === '200') return passed(check, login && challenge ? 'answers and accepts the login' : 'answers');
  if (login && challenge && /^40[13]$/.test(status ?? ''))
    return failed(check, `refuses the login (${status})`, 'Check "username" and "password".');
  // A registry that gives tokens to everyone answers so, too.
  if (challenge === 'bearer' && !login) return passed(check, 'answers');
  if (status === '401' && !login)
    return {
      ...skipped(check, 'it demands a login, which only a pod could bring'),
      remedy: 'Set "username" and "password".',
    };
  return failed(
    check,
    `HTTP ${status}`,
    /^40[03]$/.test(status ?? '') ? aboutClient : 'Check "url", and the mirror itself.',
  );
}

/** Below its /v2, a registry answers only for repositories. */
function rootOf({ url }: Mirror): string {
  return /^\w+:\/\/[^/]+(\/[^/]+)*?\/v2(?=\/|$)/.exec(url)?.[0] ?? (url.split('/').length > 3 ? url : `${url}/v2`);
}
