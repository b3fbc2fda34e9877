import { posix } from 'node:path';
import { absentFile, file } from '../../resources/file.ts';
import { localFile } from '../../resources/local-file.ts';
import { absentPath, attributes, directory, link } from '../../resources/path.ts';
import type { Action } from '../../resources/resource.ts';
import { reloadSystemd } from '../../resources/service.ts';
import { type Built, defineModule, SLOT, type ModuleContext } from './module.ts';
import { choice } from '../../document/fields.ts';
import {
  account,
  alias,
  anyText,
  converted,
  mode,
  normalPath,
  oneLine,
  path,
  presence,
  required,
  typedPath,
} from './params.ts';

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
const placement = { slot: SLOT.files };
export const target = required(path, 'dest');
const fileOrFolder = required(
  converted(typedPath, (typed) => ({ path: normalPath(typed), isFolder: typed.endsWith('/') })),
  'dest',
);
const ownership = { mode, owner: account, group: account };

export const fileModule = defineModule({
  name: 'file',
  aliases: ['copy'],
  params: {
    path: fileOrFolder,
    content: anyText,
    src: oneLine,
    ...ownership,
    state: choice(['present', 'absent', 'directory', 'link'], { aliases: { file: 'present' } }),
  },
  build({ content, src, state, path: given, ...rest }, context) {
    const where = { ...given, ...rest };
    const { refuse } = context;
    if (state === 'absent') return absent(removalOf(where, src), undefined, context);
    if (content !== undefined && (src !== undefined || (state ?? 'present') !== 'present'))
      refuse('content', `this contradicts "${src === undefined ? 'state' : 'src'}"`, 'Keep one of the two.');
    if (state === 'directory') return { resources: [directory(where)], placement };
    if (state === 'link') return linked(where.path, src, context);
    if (content !== undefined && where.isFolder) refuse('path', 'this names a folder', 'Add the name of the file.');
    if (content !== undefined) return written(where, { content }, context);
    if (src !== undefined) return written(into(where, src), context.source('src', src, 'files', localFile), context);
    if (where.mode === undefined && !where.owner && !where.group)
      refuse(
        undefined,
        'this does not say how the file should be',
        'Add `content`, `src`, `mode`, `owner`, `group` or `state`.',
      );
    return { resources: [attributes(where)], placement: { slot: SLOT.attributes } };
  },
});

export const templateModule = defineModule({
  name: 'template',
  params: { path: fileOrFolder, src: oneLine, ...ownership, state: presence },
  build({ src, state, path: given, ...rest }, context) {
    const where = { ...given, ...rest };
    if (state === 'absent') return absent(removalOf(where, src), undefined, context);
    const typed = src ?? context.refuse(undefined, 'it has no "src"', 'Name the template, relative to the playbook.');
    return written(into(where, typed), { content: context.template('src', typed) }, context);
  },
});

export const directoryModule = defineModule({
  name: 'directory',
  params: { path: target, ...ownership, state: presence },
  shorthand: 'path',
  build: ({ state, ...where }, context) =>
    state === 'absent' ? absent(where.path, 'directory', context) : { resources: [directory(where)], placement },
});

export const linkModule = defineModule({
  name: 'link',
  params: { path: target, target: alias(oneLine, 'src', 'to'), state: presence },
  build: (values, context) =>
    values.state === 'absent' ? absent(values.path, 'link', context) : linked(values.path, values.target, context),
});

/** systemd goes by what it has read, so a change of a unit file needs no handler to be seen. */
export function effectsOf(changed: string): Action[] {
  if (changed.startsWith('/etc/kubernetes/manifests/')) return [staticPodsRestart];
  return /^\/(etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\//.test(changed) ? [reloadSystemd] : [];
}

/** A path that ends with a slash is the folder that the source goes into. */
function into(where: Target & { isFolder: boolean }, source: string): Target {
  return where.isFolder ? { ...where, path: posix.join(where.path, posix.basename(source)) } : where;
}

function removalOf(where: Target & { isFolder: boolean }, source: string | undefined): string {
  return (source === undefined ? where : into(where, source)).path;
}

function written(where: Target, body: { content: string | Buffer }, { isSensitive }: ModuleContext): Built {
  const options = { ...where, ...body, keepsAttributes: true, sensitive: isSensitive(), notify: effectsOf(where.path) };
  return { resources: [file(options)], placement, validates: where.path };
}

function linked(at: string, to: string | undefined, { refuse }: ModuleContext): Built {
  const options = { path: at, target: to || refuse(undefined, 'the link has no target', 'Add `src`.') };
  return { resources: [link({ ...options, notify: effectsOf(at) })], placement };
}

function absent(at: string, only: 'directory' | 'link' | undefined, { refuse, isSensitive }: ModuleContext): Built {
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
