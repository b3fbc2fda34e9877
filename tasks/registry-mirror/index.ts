import {
  block,
  defineFact,
  defineTask,
  type Description,
  field,
  file,
  mapProbe,
  NodeError,
  type ReadContext,
  type Resource,
  readFile,
  restart,
  type Static,
  splitHostPort,
} from '../../lib/task-api.ts';
import { describeCertificate, distinct, readCertificates } from '../certificates/index.ts';
import type { X509Certificate } from 'node:crypto';

const { either, flag, mapOf, object, optional, text } = field;

const CONFIG = '/etc/containerd/config.toml';
const DEFAULT_FOLDER = '/etc/containerd/certs.d';
const MARKER = 'registry-mirror';
const REGISTRY_TABLE = '[plugins."io.containerd.grpc.v1.cri".registry]';

const url = text({
  pattern: '^https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?$',
  expected: 'a URL such as https://mirror.example.test:5443',
  description: 'With a path, it is the whole API root, such as /v2/docker-hub.',
});
const entry = object({
  url,
  ca: optional(text({ description: 'A file, a folder or PEM text, trusted for this mirror only.' })),
  direct: optional(flag({ default: true, description: "Whether the mirror's host is added to NO_PROXY." })),
});
const section = mapOf(either([url, entry]), {
  propertyNames: text({
    pattern: '^(_default|[a-z\\d][a-z\\d.-]*(:\\d{1,5})?)$',
    expected: 'a registry such as docker.io, or _default for all',
  }),
  description: 'For containerd: a mirror for each registry. `{}` removes them.',
});

export interface Mirror {
  registry: string;
  url: string;
  host: string;
  direct: boolean;
  certificates: X509Certificate[];
}

/** How containerd's own configuration stands to hosts.toml files. */
const containerdConfig = defineFact({
  name: 'containerd',
  schema: object({ hostsFolder: optional(text()), isExtensible: flag() }),
  probe: mapProbe(readFile(CONFIG), (found) => readContainerdConfig(String(found?.content ?? ''))),
  assume: () => ({ hostsFolder: DEFAULT_FOLDER, isExtensible: true }),
});

export const registryMirror = defineTask({
  name: 'registry-mirror',
  summary: "containerd's registry mirrors, each with its own CA",
  sections: { registryMirrors: section },
  read: (context): Mirror[] | undefined =>
    context.sections.registryMirrors &&
    Object.entries(context.sections.registryMirrors).flatMap(([registry, typed]) =>
      readMirror(context, registry, typed),
    ),
  facts: (_node, mirrors) => (mirrors.length > 0 ? [containerdConfig] : []),
  describe({ settings: mirrors, node, fact }): Description {
    const runsPods = node.roles.includes('worker') || node.roles.includes('control-plane');
    if (mirrors.length === 0 || !runsPods) return { resources: [] };
    const { hostsFolder, isExtensible } = fact(containerdConfig);
    const resources = mirrors.flatMap((mirror) => hostFiles(mirror, hostsFolder ?? DEFAULT_FOLDER));
    if (hostsFolder !== undefined) return { resources };
    const setting = `config_path = "${DEFAULT_FOLDER}"`;
    if (!isExtensible) {
      throw new NodeError(`${CONFIG} does not let containerd read hosts.toml files`, {
        remedy: `It needs "version = 2" and, under ${REGISTRY_TABLE}, the line ${setting} and no "mirrors". Set that and restart containerd.`,
      });
    }
    return {
      resources: [
        ...resources,
        block({
          path: CONFIG,
          marker: MARKER,
          content: `${REGISTRY_TABLE}\n  ${setting}`,
          sensitive: ['(?<=(password|auth|token)\\s*=).*'],
          notify: [restart('containerd')],
        }),
      ],
      validations: [
        {
          name: 'containerd config dump',
          script: `! command -v containerd >/dev/null || containerd --config "$(staged ${CONFIG})" config dump >/dev/null`,
          paths: [CONFIG],
          remedy: `Add ${setting} to ${CONFIG} yourself.`,
        },
      ],
    };
  },
});

export function readContainerdConfig(config: string): { hostsFolder?: string; isExtensible: boolean } {
  const theirs = config
    .replace(new RegExp(`^# BEGIN provision ${MARKER}$.*^# END provision ${MARKER}$`, 'ms'), '')
    .replaceAll(/^\s*#.*/gm, '');
  const version = Number(/^\s*version\s*=\s*(\d+)/m.exec(theirs)?.[1] ?? 1);
  const table = /^\s*\[plugins\.["']io\.containerd\.(?:grpc\.v1\.cri|cri\.v1\.images)["']\.registry\]([^[]*)/m.exec(
    theirs,
  )?.[1];
  const folder = /config_path\s*=\s*["'](\/[^"':]*)/.exec(table ?? '')?.[1];
  const hasOldMirrors = /\.registry\.mirrors\./.test(theirs);
  // containerd 2, the only one that reads version 3, looks in the default folder by itself.
  return {
    hostsFolder: folder ?? (version >= 3 && !hasOldMirrors ? DEFAULT_FOLDER : undefined),
    isExtensible: version === 2 && table === undefined && !hasOldMirrors,
  };
}

function readMirror(context: ReadContext, registry: string, typed: string | Static<typeof entry>): Mirror[] {
  const given = typeof typed === 'string' ? { url: typed } : typed;
  const path = ['registryMirrors', registry];
  const host = splitHostPort(given.url.split('/')[2] ?? '')?.host;
  if (host === undefined) {
    context.error(path, `${given.url} has no valid host and port`, 'Write it as https://mirror.example.test:5443');
    return [];
  }
  const certificates = given.ca === undefined ? [] : distinct(readCertificates(context, given.ca, [...path, 'ca']));
  return [{ registry, url: given.url.replace(/\/$/, ''), host, direct: given.direct ?? true, certificates }];
}

// containerd reads these files at each pull, so nothing restarts.
function hostFiles(mirror: Mirror, hostsFolder: string): Resource[] {
  const folder = `${hostsFolder}/${mirror.registry}`;
  const caFile = `${folder}/mirror-ca.pem`;
  const hasCa = mirror.certificates.length > 0;
  const lines = [
    '# Managed by provision.',
    `[host.${JSON.stringify(mirror.url)}]`,
    '  capabilities = ["pull", "resolve"]',
    ...(hasCa ? [`  ca = ${JSON.stringify(caFile)}`] : []),
    ...(mirror.url.split('/').length > 3 ? ['  override_path = true'] : []),
  ];
  return [
    ...(hasCa
      ? [
          file({
            path: caFile,
            content: mirror.certificates.join(''),
            summary: mirror.certificates.map(describeCertificate).join(' and '),
          }),
        ]
      : []),
    file({
      path: `${folder}/hosts.toml`,
      content: `${lines.join('\n')}\n`,
      sensitive: ['(?<=[Aa]uthorization\\s*=).*'],
      configOf: 'containerd',
    }),
  ];
}
