// Where the proxy's login would end up in pods' settings, because an installer copies its own variables there.
import { defineFact, type Fact, field, type Node, type NodeContext, probe } from '../../lib/task-api.ts';
import { type Proxy, secretsOf } from './settings.ts';
import { WITHOUT_LOGIN } from './static-pods.ts';

const COPIES = { rke2: 'its static pods and Helm Jobs', k3s: 'its Helm Jobs' } as const;
const NAMES = ['rke2', 'k3s'] as const;

const installers = defineFact({
  name: 'rancher-installers',
  schema: field.list(field.choice(NAMES)),
  probe: probe('echo /var/lib/rancher/*', (output) => NAMES.filter((name) => output.includes(`/${name}`))),
  assume: () => [],
});

export function loginCopyFacts(node: Node, proxy: Proxy): Fact[] {
  return isAtRisk(node, proxy) ? [installers] : [];
}

export function loginCopyWarnings({ node, settings: proxy, fact }: NodeContext<Proxy>): string[] {
  if (!isAtRisk(node, proxy)) return [];
  const consumers = proxy.consumersOf(node);
  const readers = 'where whoever may read pods in kube-system can see it';
  const ofRoot = proxy.exposed.filter((name) => ['shell', 'environment', 'sudo'].includes(name) && consumers.has(name));
  const byKubeadm = `kubeadm copies the proxy's login from root's variables into the static pods and kube-proxy, ${readers}. Take ${ofRoot.join(', ')} out of proxy.exposeCredentials, or unset the variables before you run kubeadm`;
  return [
    ...(ofRoot.length > 0 ? [byKubeadm] : []),
    ...fact(installers)
      .filter((name) => consumers.has(name))
      .map(
        (name) => `${name} copies the proxy's login into ${COPIES[name]}, ${readers}. ${WITHOUT_LOGIN.slice(0, -1)}`,
      ),
  ];
}

export function isAtRisk({ roles }: Node, proxy: Proxy): boolean {
  return roles.includes('control-plane') && secretsOf(proxy).length > 0;
}
