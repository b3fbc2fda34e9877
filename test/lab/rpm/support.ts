import { join } from 'node:path';
import { execa } from 'execa';
import { attachLab, waitFor } from '../harness/index.ts';
import { playbook } from '../support/playbooks.ts';
import { proxyInventory } from '../support/proxy.ts';
import { image, layouts } from './images.ts';

export const lab = attachLab();

/** The same repositories as behind the proxy, on a port that only a direct connection reaches. */
export const DIRECT = { byName: 'http://mirror.corp.test:8080', byAddress: 'http://192.0.2.2:8080' };

export const RHEL = system('rhel', 'lb-1', {
  title: "RHEL's layout",
  manager: 'dnf',
  install: 'dnf -y install',
  repositories: '/etc/yum.repos.d',
  anchors: '/etc/pki/ca-trust/source/anchors',
  rebuild: 'update-ca-trust',
  bundle: '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
});

export const SUSE = system('suse', 'lb-2', {
  title: "SUSE's layout",
  manager: 'zypper',
  install: 'zypper --non-interactive install',
  repositories: '/etc/zypp/repos.d',
  anchors: '/etc/pki/trust/anchors',
  rebuild: 'update-ca-certificates',
  bundle: '/var/lib/ca-certificates/ca-bundle.pem',
});

export const SYSTEMS = [RHEL, SUSE];

export const packages = (name, state = 'present') => playbook([{ package: { name, state } }]);

export async function serveRepositories() {
  const { stdout } = await execa('tar', ['-cC', join(layouts.folder, 'repository'), '.'], { encoding: 'buffer' });
  const server = 'daemon off; pid /run/rpm.pid; events {} http { server { listen 8080; root /srv/packages/rpm; } }';
  await lab.exec(
    'gateway',
    `set -e; mkdir /srv/packages/rpm; tar -xC /srv/packages/rpm
    echo '${server}' >/run/rpm.conf; systemd-run --unit rpm nginx -c /run/rpm.conf`,
    { input: Buffer.from(stdout) },
  );
  await waitFor('the direct repository', () => lab.exec('gateway', 'curl -s 127.0.0.1:8080'));
}

export async function removeRepositories() {
  await lab.exec('gateway', 'systemctl stop rpm; rm -r /srv/packages/rpm');
}

function system<Traits extends { repositories: string }>(layout: string, node: string, traits: Traits) {
  const run = (script, options?) => lab.exec(node, script, options);
  return {
    ...traits,
    node,
    address: lab.node(node).address,
    run,
    reset: () => lab.reset([node], { layers: [join(layouts.folder, layout), join(image.folder, 'root')] }),
    // Without a role, the node gets only the proxy and the certificates.
    inventory: (sections = {}) => {
      const inventory = proxyInventory([node], sections);
      return { ...inventory, nodes: inventory.nodes.map(({ name, address }) => ({ name, address })) };
    },
    has: async (name) => (await run(`rpm -q ${name}`, { reject: false })).exitCode === 0,
    addRepository: (id, url, more = '') =>
      run(`cat >${traits.repositories}/${id}.repo`, {
        input: `[${id}]\nname=${id}\nbaseurl=${url}\nenabled=1\ngpgcheck=0\n${more}`,
      }),
  };
}
