import http from 'node:http';
import https from 'node:https';
import { waitFor } from '../harness/index.ts';

export const BUSINESS = '192.0.2.250';
export const TECHNICAL = '192.0.2.251';

const CONNECTION_INTERVAL_MS = 10;
const MAX_LOAD_MS = 170_000;

/**
 * One request, on a new connection unless an agent is given, with no retry. Rejects when there is no answer.
 * With `slowMs`, the client connects at once, and sends its request that much later.
 */
export function get(
  url,
  { timeout = 10_000, slowMs = 0, ...options } = {},
): Promise<{ status; body; headers; isReused }> {
  return new Promise((resolve, reject) => {
    const settings = { agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(timeout), ...options };
    const request = (url.startsWith('https:') ? https : http).request(url, settings, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk)).on('error', reject);
      response.on('end', () =>
        resolve({
          status: response.statusCode,
          body: body.trim(),
          headers: response.headers,
          isReused: request.reusedSocket,
        }),
      );
    });
    request.on('error', reject);
    if (slowMs > 0) setTimeout(() => request.end(), slowMs);
    else request.end();
  });
}

export async function isServed(url) {
  return get(url, { timeout: 500 }).then(
    ({ status }) => status === 200,
    () => false,
  );
}

/** The distinct answers to a dozen requests, sorted. */
export async function answersOf(url) {
  const bodies = new Set<string>();
  for (let count = 0; count < 12; count++) bodies.add((await get(url)).body);
  return [...bodies].toSorted();
}

/** A connection that stays open. `ask` rejects once the connection has been cut. */
export async function openConnection(url, headers = {}) {
  const agent = new (url.startsWith('https:') ? https : http).Agent({ keepAlive: true, maxSockets: 1 });
  const { body } = await get(url, { agent, headers });
  return {
    body,
    ask: async () => {
      const answer = await get(url, { agent, headers });
      if (!answer.isReused) throw new Error('the long-lived connection was cut');
      return answer;
    },
    close: () => agent.destroy(),
  };
}

/**
 * Opens a new connection every 10 ms while `work` runs, and keeps two open throughout unless `longLived` is 0.
 * Gives what failed, and the longest time without a successful request.
 */
export async function underLoad(url, work, { longLived = 2, timeout = 10_000, headers = {}, slowMs = 0 } = {}) {
  const connections = await Promise.all(Array.from({ length: longLived }, () => openConnection(url, headers)));
  const failures: string[] = [];
  const successes: number[] = [];
  const requests: Promise<unknown>[] = [];
  const startedAt = performance.now();
  const track = (answer) =>
    answer.then(
      ({ status }) => (status === 200 ? successes.push(performance.now()) : failures.push(`HTTP ${status}`)),
      (error) => failures.push(`${error.code ?? error.message} at ${Math.round(performance.now() - startedAt)} ms`),
    );
  const timer = setInterval(() => {
    if (performance.now() - startedAt < MAX_LOAD_MS) requests.push(track(get(url, { timeout, headers, slowMs })));
  }, CONNECTION_INTERVAL_MS);
  try {
    await waitFor('the load to flow', () => successes.length >= 10);
    const result = await work();
    const served = successes.length;
    await waitFor('the load to flow afterwards', () => successes.length >= served + 10);
    clearInterval(timer);
    await Promise.all([...requests, ...connections.map(({ ask }) => track(ask()))]);
    const longestGapMs = Math.max(
      ...successes.slice(1, -connections.length || undefined).map((time, index) => time - successes[index]),
    );
    return { result, failures, sent: requests.length, longestGapMs };
  } finally {
    clearInterval(timer);
    for (const { close } of connections) close();
  }
}
