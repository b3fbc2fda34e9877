import { X509Certificate } from 'node:crypto';
import { type Finding, failed, type Probe, passed, probe, quote, shellScript, skipped } from '../../lib/task-api.ts';
import { VARIABLES, variablesOf } from './formats.ts';
import { parseProxyUrl } from './proxy-url.ts';
import type { ProxyValues } from './settings.ts';
import { PROBE_HOST } from './trial.ts';

interface Fetched {
  /** curl's exit status. */
  exit: number;
  tunnelStatus: number;
  status: number;
  error: string;
  output: string;
}

const UNTRUSTED_CERTIFICATE = 60;

export function checkLogin(proxyUrl: string): Probe<Finding[]> {
  const { origin, login } = parseProxyUrl(proxyUrl) ?? {};
  const check = `proxy ${origin}`;
  return fetching(check, `http://${PROBE_HOST}/`, { http: proxyUrl, noProxy: [] }, ({ status, error }) => {
    if (status === 407) return explain407(check, proxyUrl);
    if (status > 0) return passed(check, login ? 'answers and accepts the login' : 'answers');
    return failed(check, `does not answer: ${error}`, "Check the proxy's name and port, and the firewalls on the way.");
  });
}

export function checkUrl(url: string, values: ProxyValues): Probe<Finding[]> {
  const check = `fetch ${url}`;
  return fetching(check, url, values, ({ exit, tunnelStatus, status, error, output }) => {
    if (status === 407 || tunnelStatus === 407)
      return explain407(check, url.startsWith('https:') ? values.https : values.http);
    if (exit === UNTRUSTED_CERTIFICATE) return explainDistrust(check, error, output);
    if (exit === 0 && (status < 400 || [401, 404, 405].includes(status))) return passed(check, `HTTP ${status}`);
    const refusal = tunnelStatus >= 400 ? tunnelStatus : status;
    const remedy =
      refusal === 403
        ? 'Have the proxy allow this site, or add an internal one to proxy.noProxy.'
        : 'If the site is internal, add it to proxy.noProxy; `provision proxy explain URL` shows its way.';
    return failed(check, refusal >= 400 ? `HTTP ${refusal}` : error, remedy);
  });
}

function explain407(check: string, proxyUrl = ''): Finding {
  const [message, verb] = parseProxyUrl(proxyUrl)?.login ? ['refuses the login', 'Check'] : ['demands a login', 'Set'];
  return failed(check, `the proxy ${message} (407)`, `${verb} proxy.username and proxy.password.`);
}

function explainDistrust(check: string, error: string, output: string): Finding {
  // A wrong name or date is no matter of trust.
  if (!/issuer|self.signed/i.test(error))
    return failed(check, error, "Check the site's certificate and the node's clock.");
  const last = output.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)?.at(-1);
  const top = last === undefined ? undefined : new X509Certificate(last);
  const name = top?.issuer.replaceAll('\n', ', ') ?? /issuer: (.*)/.exec(output)?.[1] ?? 'unknown';
  const fingerprint = top?.checkIssued(top) ? `SHA-256 ${top.fingerprint256}` : 'its own certificate was not shown';
  const remedy =
    "If that is your proxy's CA, get its certificate from the proxy's administrators, compare the fingerprint, and add it to caCertificates.";
  return failed(check, `TLS is signed by a CA that the node does not trust: ${name} (${fingerprint})`, remedy);
}

function fetching(
  check: string,
  url: string,
  values: ProxyValues,
  judge: (fetched: Fetched) => Finding,
): Probe<Finding[]> {
  // The login travels in the environment, which unlike a command line only root can read.
  const exports = variablesOf(values).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  const script = `unset ${VARIABLES.join(' ')}\n${exports.join('')}${shellScript('tasks/proxy/shell/fetch.sh', url)}`;
  return probe(script, (output) => {
    const [, exit, tunnelStatus, status] = /^(\d+) (\d+) (\d+)/.exec(output) ?? [];
    if (exit === undefined) return [skipped(check, 'the node has no curl')];
    // Without the time it took, the same failure reads the same on every node.
    const error = /^curl: \(\d+\) (.*)/m.exec(output)?.[1]?.replace(/ after \d+ m(illisecond)?s/, '') ?? '';
    return [judge({ exit: Number(exit), tunnelStatus: Number(tunnelStatus), status: Number(status), error, output })];
  });
}
