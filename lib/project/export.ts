import { type CaSettings, caCert } from '../../tasks/ca-cert/index.ts';
import {
  caConfigMap,
  k0rdentValues,
  openshiftProxy,
  type ProxyValues,
  proxyOf,
  proxySecret,
  proxyVariables,
  secretsOf,
  valuesOf,
} from '../../tasks/proxy/index.ts';
import { certificateSecretOf, envoyGatewayOf, ingressNginxOf } from '../../tasks/router/index.ts';
import { unique } from '../collections.ts';
import { InputError, type Problem } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { resolveSecrets, type Secret } from '../inventory/secrets.ts';

export interface ExportOptions {
  name?: string;
  namespace?: string[];
  container?: string[];
}

interface Exported {
  documents: object[];
  warnings?: Problem[];
}

interface Export {
  flags: (keyof ExportOptions)[];
  make(inventory: Inventory, options: ExportOptions): Exported | Promise<Exported>;
}

const PROXY_SECRET = 'proxy-settings';

const KINDS = {
  'proxy-secret': {
    flags: ['name', 'namespace'],
    async make(inventory, { name = PROXY_SECRET, namespace }) {
      const values = await proxyValuesOf(inventory);
      return { documents: inEach(namespace, name).map((own) => proxySecret(values, caBundleOf(inventory), own)) };
    },
  },
  'proxy-env': {
    flags: ['name', 'container'],
    make(inventory, { name = PROXY_SECRET, container }) {
      proxyOf(inventory);
      return { documents: [proxyVariables(name, container && unique(container))] };
    },
  },
  k0rdent: {
    flags: ['name'],
    make(inventory, { name = PROXY_SECRET }) {
      proxyOf(inventory);
      const untrusted = {
        message: "k0rdent's providers cannot be given the CAs of caCertificates",
        remedy: 'If the proxy decrypts TLS, have it pass the hosts that they call without that.',
      };
      return { documents: [k0rdentValues(name)], warnings: caBundleOf(inventory) ? [untrusted] : [] };
    },
  },
  'ca-bundle': {
    flags: ['name', 'namespace'],
    make(inventory, { name = 'ca-bundle', namespace }) {
      const bundle = caBundleOf(inventory);
      if (bundle) return { documents: inEach(namespace, name).map((own) => caConfigMap(bundle, own)) };
      const remedy = 'List them under "caCertificates".';
      throw new InputError({ place: inventory.file, message: 'the inventory has no CA certificates', remedy });
    },
  },
  'openshift-proxy': {
    flags: [],
    make: async (inventory) => ({ documents: openshiftProxy(await proxyValuesOf(inventory), caBundleOf(inventory)) }),
  },
  'default-certificate': {
    flags: [],
    make: async (inventory) => ({ documents: [await certificateSecretOf(inventory, resolverOf)] }),
  },
  'envoy-gateway': {
    flags: ['name', 'namespace'],
    make(inventory, { name = 'public', namespace: namespaces = [] }) {
      const [namespace = 'envoy-gateway-system', second] = unique(namespaces);
      if (second === undefined) return envoyGatewayOf(inventory, { name, namespace });
      const message = "two Gateways cannot share the nodes' ports";
      throw new InputError({ place: '--namespace', message, remedy: 'Name one namespace.' });
    },
  },
  'ingress-nginx': {
    flags: [],
    make: (inventory) => ({
      documents: [ingressNginxOf(inventory)],
      warnings: [
        {
          message: 'ingress-nginx is retired, and has had no security fixes since March 2026',
          remedy: '`provision export envoy-gateway` prints the same settings for a maintained controller.',
        },
      ],
    }),
  },
} satisfies Record<string, Export>;

export type ExportKind = keyof typeof KINDS;

export function flagsOf(kind: ExportKind): Export['flags'] {
  return KINDS[kind].flags;
}

/** The YAML documents of `export`. Secrets among them hold the proxy's password, or a private key. */
export async function exportDocuments(
  kind: ExportKind,
  inventory: Inventory,
  options: ExportOptions,
): Promise<Exported> {
  return KINDS[kind].make(inventory, options);
}

/** Without namespaces, the object goes to that of kubectl. */
function inEach(namespaces: string[] | undefined, name: string): { name: string; namespace?: string }[] {
  return namespaces ? unique(namespaces).map((namespace) => ({ name, namespace })) : [{ name }];
}

async function resolverOf(secrets: Secret[]): Promise<(secret: Secret) => string> {
  const values = await resolveSecrets(secrets);
  return (secret) => values.get(secret) ?? '';
}

async function proxyValuesOf(inventory: Inventory): Promise<ProxyValues> {
  const proxy = proxyOf(inventory);
  return valuesOf(proxy, await resolverOf(secretsOf(proxy)));
}

function caBundleOf({ settings }: Inventory): string {
  return (settings.get(caCert.name) as CaSettings | undefined)?.certificates.join('') ?? '';
}
