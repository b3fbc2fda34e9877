import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { STATE } from '../paths.ts';

export const KUBECONFIG = join(STATE, 'admin.conf');

/** Asks one API server directly, which costs far less than a start of kubectl. */
export function apiClient() {
  const { clusters, users } = parse(readFileSync(KUBECONFIG, 'utf8'));
  const decoded = (text: string) => Buffer.from(text, 'base64');
  const agent = new https.Agent({
    keepAlive: true,
    ca: decoded(clusters[0].cluster['certificate-authority-data']),
    cert: decoded(users[0].user['client-certificate-data']),
    key: decoded(users[0].user['client-key-data']),
  });
  return async (host: string, method: string, path: string, body?: object): Promise<any> => {
    const text = body ? JSON.stringify(body) : '';
    const type = method === 'PATCH' ? 'application/strategic-merge-patch+json' : 'application/json';
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(text) };
    const options = { host, port: 6443, method, path, headers, agent, signal: AbortSignal.timeout(3000) };
    const answer: any = await new Promise((resolve, reject) =>
      https
        .request(options, (response) => resolve(json(response)))
        .on('error', reject)
        .end(text),
    );
    if (answer.status === 'Failure') throw new Error(answer.message);
    return answer;
  };
}
