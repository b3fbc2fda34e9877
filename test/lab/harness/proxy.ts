import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from './machine/exec.ts';
import { machinePaths } from './paths.ts';
import { GATEWAY } from './topology.ts';

/** One line a request since the lab came up: `CLIENT STATUS METHOD URL USER`. */
export function proxyLog() {
  const file = join(machinePaths(GATEWAY.name).upper, 'var/log/squid/access.log');
  return readFileSync(file, 'utf8').split('\n').filter(Boolean);
}

export async function setProxyLogin(user: string, password: string) {
  // Squid remembers accepted logins and keeps their tunnels open; only a restart ends both at once.
  await exec(GATEWAY.name, 'cat >/etc/lab/proxy-login && systemctl restart proxy.service', {
    input: `${user}:${password}`,
  });
}
