// An ingress controller that ends TLS in the cluster, behind the balancers' TCP frontends. It is only exported.
import { InputError, type Inventory, NodeError, type ReadContext, type Secret } from '../../lib/task-api.ts';
import { type Identity, identityContent, tlsReader } from '../certificates/index.ts';
import { type Balancer, balancerOf } from '../haproxy/index.ts';
import { DEFAULT_INGRESS, type Sections } from './schema.ts';

type Frontend = Balancer['frontends'][number];

export interface Ingress
  extends Pick<Sections['ingress'], 'defaultCertificate' | 'useForwardedHeaders' | 'requestHeaders'> {
  /** What goes into the Secret that `defaultCertificate` names. */
  identity?: Identity;
  placeOfHeader?(name: string): string;
}

export function readIngress(context: ReadContext<Sections>): Ingress | undefined {
  const { ingress, ingressNginx } = context.sections;
  if (ingress && ingressNginx)
    context.error(['ingressNginx'], 'this is another name of "ingress"', 'Move its keys there.');
  const key = ingress ? 'ingress' : 'ingressNginx';
  const given = context.sections[key];
  if (!given) return undefined;
  const hasIdentity = given.certificate ?? given.key ?? given.caCertificate;
  return {
    ...given,
    identity: hasIdentity ? tlsReader(context).identity(given, [key], key) : undefined,
    placeOfHeader: (name) => context.placeOf([key, 'requestHeaders', name]),
  };
}

/** The frontends that lead to the controller. */
export function ingressFrontends(inventory: Inventory): Record<'http' | 'https', Frontend | undefined> {
  const { frontends, nodes } = balancerOf(inventory);
  const [http, https] = ['http', 'https'].map((name) => frontends.find((frontend) => frontend.name === name));
  if (nodes.length === 0 || http || https) return { http, https };
  throw new InputError({
    place: inventory.file,
    message: 'the balancers pass nothing to an ingress controller',
    remedy: 'Leave loadBalancer.frontends.http or https on.',
  });
}

export function secretNameOf({ defaultCertificate = DEFAULT_INGRESS.defaultCertificate }: Ingress): {
  name: string;
  namespace: string;
} {
  const [namespace = '', name = ''] = defaultCertificate?.split('/') ?? [];
  return { name, namespace };
}

export async function certificateSecret(
  place: string,
  ingress: Ingress,
  resolve: (secrets: Secret[]) => Promise<(secret: Secret) => string>,
): Promise<object> {
  const { identity } = ingress;
  if (!identity) {
    const remedy = 'Add: ingress: { defaultCertificate: NAMESPACE/NAME, certificate: tls.crt, key: { file: tls.key } }';
    throw new InputError({ place, message: 'the inventory has no certificate for the ingress controller', remedy });
  }
  try {
    const [chain, key] = identityContent(identity, await resolve([identity.key])).split(/(?=-----BEGIN PRIVATE KEY)/);
    const stringData = { 'tls.crt': chain, 'tls.key': key };
    return { apiVersion: 'v1', kind: 'Secret', metadata: secretNameOf(ingress), type: 'kubernetes.io/tls', stringData };
  } catch (error) {
    throw error instanceof NodeError ? new InputError({ message: error.message, remedy: error.remedy }) : error;
  }
}
