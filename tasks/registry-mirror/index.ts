import { type Description, defineTask } from '../../lib/task-api.ts';
import { containerdConfig, DEFAULT_FOLDER, enableHostFiles } from './containerd-config.ts';
import { hostFiles } from './host-files.ts';
import { type Mirror, readMirror, section } from './settings.ts';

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
    const config = fact(containerdConfig);
    const enabling = enableHostFiles(config);
    const files = mirrors.flatMap((mirror) => hostFiles(mirror, config.hostsFolder ?? DEFAULT_FOLDER));
    return { ...enabling, resources: [...files, ...enabling.resources] };
  },
});
