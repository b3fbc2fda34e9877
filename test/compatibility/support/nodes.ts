import { readFileSync } from 'node:fs';
import { waitFor } from '../../lab/harness/index.ts';
import { standInForModprobe } from '../../lab/support/playbooks.ts';
import { NODES, PROXY_LOGIN } from './releases.ts';

// What the frozen runs did beside writing files.
const BALANCER = {
  live: 'systemctl enable haproxy keepalived; systemctl restart haproxy keepalived',
};
const WORKER = {
  packages: 'socat',
  account: 'useradd --uid 1500 --shell /usr/sbin/nologin --no-create-home app',
  live: 'modprobe dummy; systemctl enable --now app; systemctl restart containerd',
};

/** Lets apt trust this lab's proxy, whose CA no frozen inventory can name. */
export async function prepare(lab, name) {
  const script = `cat >/etc/lab-ca.pem; echo 'Acquire::https::CaInfo "/etc/lab-ca.pem";' >/etc/apt/apt.conf.d/lab`;
  await lab.exec(name, script, { input: readFileSync(lab.caFile) });
  if (name === 'w-1') await standInForModprobe(lab, name);
}

/** Makes nodes bare, and then as the release left them. Without names, the whole lab is reset. */
export async function thaw(lab, release, names?) {
  await Promise.all([lab.reset(names, { withPackages: true }), names ?? lab.setProxyLogin(...PROXY_LOGIN)]);
  await Promise.all((names ?? NODES).map((name) => thawNode(lab, release, name)));
  if (!names) await waitFor('the VIPs', () => lab.exec('w-2', 'curl -ksfm 1 https://192.0.2.251:6443/readyz'));
}

async function thawNode(lab, release, name) {
  const { packages, account = '', live } = name === 'w-1' ? WORKER : BALANCER;
  const apt = `DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::https::Proxy=${lab.proxyUrl}`;
  await prepare(lab, name);
  if (packages) await lab.exec(name, `${apt} update && ${apt} install --no-install-recommends ${packages}`);
  const script = `set -e
    ${account}
    tar --extract --gzip --directory /
    update-ca-certificates
    cat /etc/sysctl.d/*provision* | grep '^net\\.' | sysctl --load -
    systemctl daemon-reload
    ${live}`;
  await lab.exec(name, script, { input: readFileSync(release.path(`${name}.tar.gz`)) });
}

/** Maps each file and link at or under these paths to its mode, owner and content. */
export async function filesAt(lab, name, paths) {
  const list = `find ${paths.join(' ')} -type l -printf '%p link to %l\\n' -o -type f -printf '%p %m %u:%g\\n'`;
  const digests = `find ${paths.join(' ')} -type f -exec sha256sum {} + | awk '{ print $2, $1 }'`;
  const files = {};
  for (const line of (await lab.exec(name, `${list}; ${digests}`)).stdout.split('\n').filter(Boolean)) {
    const [path, ...words] = line.split(' ');
    files[path] = [files[path] ?? [], words].flat().join(' ');
  }
  return files;
}
