import { type Description, defineTask, known, type Node } from '../../lib/task-api.ts';
import { DEFAULT_FOLDER } from './config-edit.ts';
import { containerdConfig } from './containerd-config.ts';
import { enableHostFiles } from './enable.ts';
import { hostFiles } from './host-files.ts';
import { type Mirror, readMirror, section } from './settings.ts';

// A --facts file may hold it for any node, but no other node needs to start containerd for it.
const unasked = { ...containerdConfig, probe: known({ isExtensible: false }) };

export const registryMirror = defineTask({
  name: 'registry-mirror',
  summary: "containerd's registry mirrors, each with its own CA",
  sections: { registryMirrors: section },
  read: (context): Mirror[] | undefined =>
    context.sections.registryMirrors &&
    Object.entries(context.sections.registryMirrors).flatMap(([registry, typed]) =>
      readMirror(context, registry, typed),
    ),
  facts: (node, mirrors) => (mirrors.length > 0 ? [runsPods(node) ? containerdConfig : unasked] : []),
  describe({ settings: mirrors, node, fact }): Description {
    if (mirrors.length === 0 || !runsPods(node)) return { resources: [] };
    const config = fact(containerdConfig);
    const enabling = enableHostFiles(config, mirrors);
    const files = mirrors.flatMap((mirror) => hostFiles(mirror, config.hostsFolder ?? DEFAULT_FOLDER));
    return { ...enabling, resources: [...files, ...enabling.resources] };
  },
});

function runsPods({ roles }: Node): boolean {
  return roles.includes('worker') || roles.includes('control-plane');
}
