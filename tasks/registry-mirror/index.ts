import { type Description, defineTask, known, type Node } from '../../lib/task-api.ts';
import { mirrorChecks } from './checks.ts';
import { describeContainerd } from './containerd.ts';
import { containerdConfig } from './containerd-config.ts';
import { describeContainers } from './containers.ts';
import { containersConfig } from './containers-config.ts';
import { secretsOf } from './credentials.ts';
import { whyUnusable } from './locations.ts';
import { nodeKeys, sections } from './schema.ts';
import { type Registries, readRegistries } from './settings.ts';

// A --facts file may hold it for any node, but no other node needs to start containerd for it.
const unasked = { ...containerdConfig, probe: known({ isExtensible: false }) };

export const registryMirror = defineTask({
  name: 'registry-mirror',
  summary: 'registry mirrors, with their CAs, logins and client certificates, for containerd, CRI-O and Podman',
  sections,
  nodeKeys,
  read(context): Registries | undefined {
    const settings = readRegistries(context);
    if (!settings || !context.nodes.some((node) => usesContainers(node, settings))) return settings;
    for (const mirror of settings.mirrors) {
      const trouble = whyUnusable(mirror);
      if (trouble) context.warn(mirror.path, trouble.message, trouble.remedy);
    }
    return settings;
  },
  secrets: ({ mirrors }) => secretsOf(mirrors),
  facts: (node, settings) =>
    settings.mirrors.length === 0
      ? []
      : [
          settings.runtimesOf(node).includes('containerd') ? containerdConfig : unasked,
          ...(usesContainers(node, settings) ? [containersConfig] : []),
        ],
  describe({ settings, node, fact, secret: resolve }): Description {
    const { mirrors } = settings;
    if (mirrors.length === 0) return { resources: [] };
    const runtimes = settings.runtimesOf(node);
    const parts = runtimes.includes('containerd') ? describeContainerd(mirrors, fact(containerdConfig), resolve) : [];
    if (usesContainers(node, settings))
      parts.push(describeContainers(mirrors, fact(containersConfig), { hasCrio: runtimes.includes('crio'), resolve }));
    return {
      resources: parts.flatMap(({ resources }) => resources),
      validations: parts.flatMap(({ validations = [] }) => validations),
      warnings: parts.flatMap(({ warnings = [] }) => warnings),
    };
  },
  checks({ settings: { mirrors, runtimesOf }, node, secret }) {
    const runtimes = runtimesOf(node);
    const used = mirrors.filter((mirror) => runtimes.some((name) => name === 'containerd' || !whyUnusable(mirror)));
    return mirrorChecks(used, secret);
  },
});

function usesContainers(node: Node, { runtimesOf }: Registries): boolean {
  return runtimesOf(node).some((runtime) => runtime !== 'containerd');
}
