import { join } from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import { labInventory } from '../harness/index.ts';

/** An inventory of these nodes and no section, so that a run is about its playbook alone. */
export function bareInventory(lab, names, changes = {}) {
  const { ssh, nodes } = labInventory(lab);
  return { ssh, nodes: nodes.filter(({ name }) => names.includes(name)), ...changes };
}

/** The flag for a playbook: whole, or as the steps of one play on all nodes. */
export function playbook(content, { name = 'test.yaml', files = {} } = {}) {
  const plays = Array.isArray(content) && !content[0].hosts ? [{ hosts: 'all', tasks: content }] : content;
  return ['--playbook', join(scratchFolder({ ...files, [name]: plays }), name)];
}

/** Nodes share the host's kernel and must not load modules into it. This modprobe only notes them in /run/modules. */
export async function standInForModprobe(lab, name) {
  const modprobe = `#!/bin/sh
for module; do :; done
case $module in dummy | overlay | br_netfilter) ;; *) exit 1 ;; esac
case $* in
  *--first-time*) [ ! -e "/run/modules/$module" ] ;;
  *--dry-run*) ;;
  *--remove*) rmdir "/run/modules/$module" ;;
  *) mkdir -p "/run/modules/$module" ;;
esac
`;
  await lab.exec(name, 'cat >/usr/local/sbin/modprobe && chmod +x /usr/local/sbin/modprobe', { input: modprobe });
}
