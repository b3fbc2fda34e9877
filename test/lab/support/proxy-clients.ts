// One node, and each kind of program on it that should use the proxy.
import { expect } from 'chai';
import { changesOf } from '../../support/cli.ts';
import { attachLab } from '../harness/index.ts';
import { freshUrl, inLoginShell, logged, overSsh, proxyInventory } from './proxy.ts';

export const lab = attachLab();
export const NODE = 'w-1';
const { address } = lab.node(NODE);
export const PUBLIC = ['systemd', 'shell', 'environment', 'sudo'];
export const inventoryWith = (proxy) => proxyInventory([NODE], { proxy });
export const restartsOf = (report) => changesOf(report, NODE).filter((change) => change.startsWith('restart'));
export const read = async (path) => (await lab.exec(NODE, `cat ${path}`)).stdout;

// Each makes one request as its consumer would, and gives what to look for in Squid's log.
const fetching = (run, site?) => async () => {
  const url = freshUrl(site);
  await run(url);
  return url;
};
export const CLIENTS = {
  containerd: async () => {
    expect(await lab.pull(NODE)).to.include({ ok: true });
    return 'registry.corp.test/v2/lab/tiny/manifests/1';
  },
  apt: async () => {
    await lab.exec(NODE, 'rm -rf /var/lib/apt/lists/*; apt-get update --error-on=any');
    return 'packages.corp.test/./Packages';
  },
  "curl in root's shell": fetching((url) => lab.exec(NODE, `bash -lc 'curl -fsS ${url}'`)),
  'any systemd service': fetching((url) => lab.exec(NODE, `systemd-run --quiet --wait curl -fsS ${url}`)),
  'curl in a login shell': fetching((url) => inLoginShell(NODE, `curl -fsS ${url}`)),
  'wget in a login shell': fetching((url) => inLoginShell(NODE, `wget -nv -O- ${url}`)),
  'wget over plain HTTP': fetching((url) => inLoginShell(NODE, `wget -nv -O- ${url}`), 'http://www.corp.test'),
  'a command over SSH': fetching((url) => overSsh(NODE, `curl -fsS ${url}`)),
  sudo: fetching((url) => inLoginShell(NODE, `sudo curl -fsS ${url}`)),
};

export async function expectThroughSquid(client, user = '-') {
  const since = lab.proxyLog().length;
  expect(await logged(await CLIENTS[client](), since), client).to.eql({ client: address, status: 200, user });
}
