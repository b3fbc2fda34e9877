import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { labInventory } from '../../lab/harness/index.ts';
import { openssl } from '../../support/certificates.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { NODES, PROXY_LOGIN, TODAY } from './releases.ts';

/** A folder as an operator would keep it. first.yaml came before inventory.yaml, and next.yaml is only planned. */
export function makeSite(lab) {
  const site = scratchFolder();
  cpSync(join(TODAY, 'test/compatibility/site'), site, { recursive: true });
  makeCertificate(site, 'ca', 'basicConstraints=critical,CA:TRUE');
  makeCertificate(site, 'shop', 'subjectAltName=DNS:shop.example.test');
  for (const [index, name] of ['first', 'inventory', 'next'].entries()) {
    writeFileSync(join(site, `${name}.yaml`), stringify(inventoryOf(lab, index + 1)));
  }
  return site;
}

function inventoryOf(lab, edition) {
  const { cluster, ssh, nodes, vrrpIps } = labInventory(lab);
  const tls = { termination: 'edge', certificate: 'shop.pem', key: { file: 'shop.key' } };
  return {
    cluster,
    ssh,
    nodes: nodes.filter(({ name }) => [...NODES, 'cp-1', 'w-2'].includes(name)),
    proxy: {
      http: lab.authProxyUrl,
      https: lab.authProxyUrl,
      username: PROXY_LOGIN[0],
      password: { env: 'PROXY_PASSWORD' },
      noProxy: [`.edition-${edition}.test`],
    },
    caCertificates: ['ca.pem'],
    registryMirrors: { 'docker.io': { url: 'https://mirror.corp.test:5443', ca: 'ca.pem' } },
    vrrpIps,
    loadBalancer: { stats: edition > 1 },
    routers: [{ name: 'public', vips: [vrrpIps[0].ip] }],
    routes: [
      { name: 'shop', host: 'shop.example.test', to: 'worker', targetPort: 80, tls },
      { name: 'plain', host: `edition-${edition}.example.test`, to: 'worker', targetPort: 80 },
    ],
    tasks: ['greeting.ts'],
    greeting: `Hello ${edition}`,
    secretVars: { token: { env: 'TOKEN' } },
  };
}

// The lab's own certificates are new in each lab. These last a century, and nothing real trusts them.
function makeCertificate(site, name, extension) {
  const fixed = 'req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 36500'.split(' ');
  const key = name === 'ca' ? '/dev/null' : join(site, `${name}.key`);
  openssl([
    ...fixed,
    '-subj',
    `/CN=Frozen ${name}`,
    '-addext',
    extension,
    '-keyout',
    key,
    '-out',
    join(site, `${name}.pem`),
  ]);
}
