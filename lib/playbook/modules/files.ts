// What provision's own modules for files share.
import { posix } from 'node:path';
import { absentFile, file } from '../../resources/file.ts';
import { absentPath, link } from '../../resources/path.ts';
import type { Action } from '../../resources/resource.ts';
import { reloadSystemd } from '../../resources/service.ts';
import { type Built, type ModuleContext, SLOT } from './module.ts';
import { account, converted, mode, normalPath, path, required, typedPath } from './params.ts';

type Target = { path: string; mode?: number; owner?: string; group?: string };

const ESSENTIAL =
  `/ /bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /run /sbin /srv /sys /tmp /usr /usr/bin /usr/lib
  /usr/local /usr/sbin /usr/share /var /var/lib /var/lib/provision /var/log /etc/kubernetes
  /etc/kubernetes/manifests /etc/kubernetes/pki /var/lib/containerd /var/lib/etcd /var/lib/kubelet`.split(/\s+/);
// The kubelet reads that folder at least every 20 s. Before that, the health gate would still see the old pod.
const staticPodsRestart: Action = {
  verb: 'restart',
  subject: 'static pods',
  unit: 'kubelet',
  script: 'sleep 25',
  disruptive: true,
  inevitable: true,
};
export const placement = { slot: SLOT.files };
export const target = required(path, 'dest');
export const fileOrFolder = required(
  converted(typedPath, (typed) => ({ path: normalPath(typed), isFolder: typed.endsWith('/') })),
  'dest',
);
export const ownership = { mode, owner: account, group: account };

/** systemd goes by what it has read, so a change of a unit file needs no handler to be seen. */
export function effectsOf(changed: string): Action[] {
  if (changed.startsWith('/etc/kubernetes/manifests/')) return [staticPodsRestart];
  return /^\/(etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\//.test(changed) ? [reloadSystemd] : [];
}

/** A path that ends with a slash is the folder that the source goes into. */
export function into(where: Target & { isFolder: boolean }, source: string): Target {
  return where.isFolder ? { ...where, path: posix.join(where.path, posix.basename(source)) } : where;
}

export function removalOf(where: Target & { isFolder: boolean }, source: string | undefined): string {
  return (source === undefined ? where : into(where, source)).path;
}

export function written(where: Target, body: { content: string | Buffer }, { isSensitive }: ModuleContext): Built {
  const options = { keepsAttributes: true, ...where, ...body, sensitive: isSensitive(), notify: effectsOf(where.path) };
  return { resources: [file(options)], placement, validates: where.path };
}

export function linked(at: string, to: string | undefined, { refuse }: ModuleContext): Built {
  const options = { path: at, target: to || refuse(undefined, 'the link has no target', 'Add `src`.') };
  return { resources: [link({ ...options, notify: effectsOf(at) })], placement };
}

export function absent(
  at: string,
  only: 'directory' | 'link' | undefined,
  { refuse, isSensitive }: ModuleContext,
): Built {
  // An empty variable turns "/etc/{{ name }}" into "/etc".
  if (ESSENTIAL.includes(at)) refuse('path', `the system needs ${at}`, 'Check the path, and the variables in it.');
  const notify = effectsOf(at);
  return {
    resources: [
      ...(only ? [] : [absentFile({ path: at, sensitive: isSensitive(), notify })]),
      absentPath({ path: at, only, notify }),
    ],
    placement: { ...placement, closes: 'removals' },
    validates: at,
  };
}
