import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { flag, list } from '../../../../document/fields.ts';
import { allProbes, known, mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { file } from '../../../../resources/file.ts';
import { digestOf } from '../../../../resources/file-content.ts';
import { STATE_FOLDER } from '../../../../resources/resource.ts';
import { type TreeOptions, tree } from '../../../../resources/tree.ts';
import { type Built, defineModule, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { anyText, commaList, nodePath, noEffect, normalPath, oneLine, required, type Values } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { mayChange, ownerOfNew } from './coming.ts';
import { refuseTogether } from './exclusive.ts';
import { refusal } from './get-url.ts';
import { localSource } from './local-source.ts';
import { describePath, lookAt } from './look-at.ts';
import { onNode } from './node-source.ts';
import { discard, REQUEST_DIFFERENCE, type Response, send, shownUrl } from './request.ts';
import { compareUnpacked, membersOf, type Unpacking, unpackScript } from './unpack.ts';

const params = {
  src: required(oneLine),
  dest: required(nodePath),
  remote_src: flag(),
  copy: flag(),
  creates: nodePath,
  include: commaList(anyText),
  exclude: commaList(anyText),
  extra_opts: list(anyText),
  list_files: flag(),
  decrypt: flag(),
  validate_certs: flag(),
  io_buffer_size: noEffect('tar and unzip read the archive themselves.'),
  ...ATTRIBUTES,
};

type Options = Values<typeof params>;

export const unarchive = defineModule({
  name: 'unarchive',
  summary: 'Unpacks a tar or zip archive of the controller, of the node or from a URL.',
  differences: [
    `An archive of the controller stays in ${STATE_FOLDER}/archives, so that a plan can compare without an upload. The first run therefore counts as a change.`,
    'The files of a zip archive are compared by their content, and not by their times or modes.',
    `${REQUEST_DIFFERENCE} That holds only for a URL, which a plan does not download.`,
  ],
  params,
  build(values, context) {
    refuseTogether(values, context, ['copy', 'remote_src'], ['include', 'exclude']);
    const { src, creates, remote_src: isRemote = values.copy === false } = values;
    const dest = normalPath(values.dest);
    const isUrl = isRemote && src.includes('://');
    const archive = isRemote && !isUrl ? onNode(src, context) : undefined;
    const work = isUrl
      ? fromUrl(values, context)
      : archive
        ? fromNode(values, context)
        : fromController(values, context);
    const paths = [dest, archive, creates].map((path) => normalPath(path ?? dest)) as [string, string, string];
    return question(allProbes(paths.map(lookAt)), {
      about: isUrl ? undefined : paths,
      isGuess: !archive,
      next([folder, source, made], coming) {
        if (creates && made?.followed) return { result: { skipped: true, msg: `skipped, since ${creates} exists` } };
        // With a URL, a plan cannot tell what is to come, and the folder is checked after the download.
        if (!isUrl && folder?.followed?.type !== 'directory' && !mayChange(dest, coming))
          return failure(`dest '${values.dest}' must be an existing dir`);
        return archive && !source?.followed ? failure(`Source '${src}' does not exist`) : work;
      },
    });
  },
});

function fromNode(values: Options, context: ModuleContext): Built {
  const unpacking = unpackingOf(values, onNode(values.src, context), context);
  return unpacked(values, unpacking, compareUnpacked(unpacking));
}

function fromController(values: Options, context: ModuleContext): Built {
  const { content, bulk } = context.source('src', values.src, 'files', (found) =>
    localSource(found, values.decrypt ?? true),
  );
  const name = posix.basename(values.src);
  const key = createHash('sha256')
    .update(`${normalPath(values.dest)}\n${values.src}`)
    .digest('hex')
    .slice(0, 16);
  const path = `${STATE_FOLDER}/archives/${key}-${name}`;
  const digest = digestOf({ content, bulk, mode: 0, owner: '', group: '' });
  const unpacking = unpackingOf(values, path, context);
  const isCurrent = probe(`[ ! -f ${quote(path)} ] || sha256sum <${quote(path)}`, (said) => said.startsWith(digest));
  const compare = mapProbe(allProbes([isCurrent, compareUnpacked(unpacking)]), ([current, difference]) =>
    current ? difference : { action: 'update', summary: `all that is in ${name}`, opaque: true },
  );
  const built = unpacked(values, unpacking, compare);
  return { ...built, resources: [file({ path, content, bulk, mode: 0o600, summary: name }), ...built.resources] };
}

function fromUrl(values: Options, context: ModuleContext): Work {
  const request = { url: values.src, dest: values.dest, validate_certs: values.validate_certs };
  const next = (response: Response): Work => {
    const failed = refusal(response, request);
    if (failed) return discard(response, failed);
    const unpacking = unpackingOf(values, response.bulk?.path ?? '', context);
    return question(allProbes([compareUnpacked(unpacking), membersOf(unpacking)]), {
      next([difference, files]) {
        if (difference?.unmet)
          return discard(response, failure(`${difference.unmet.message}: ${difference.unmet.output ?? ''}`));
        const result = { dest: values.dest, src: values.src, ...(values.list_files && { files }) };
        if (!difference) return discard(response, { result });
        const cleaning = commandLine('rm', '-f', '--', unpacking.archive);
        return {
          ...unpacked({ ...values, list_files: false }, unpacking, known(difference), cleaning),
          result: () => result,
        };
      },
    });
  };
  return send(request, { bulkFrom: 0, next }, context);
}

function unpackingOf(values: Options, archive: string, { user }: ModuleContext): Unpacking {
  const { owner = ownerOfNew(user), group = ownerOfNew(user) } = values;
  return {
    ...values,
    owner,
    group,
    archive,
    dest: normalPath(values.dest),
    name: posix.basename(shownUrl(values.src)),
  };
}

function unpacked(values: Options, unpacking: Unpacking, compare: TreeOptions['compare'], cleaning = 'true'): Built {
  const { dest, name, include = [] } = unpacking;
  const verb = `unpack ${[name, ...include].join(' ')} into`;
  const script = `(\n${unpackScript('change', unpacking)}\n) && ${cleaning}`;
  const files = values.list_files ? mapProbe(membersOf(unpacking), (members) => ({ files: members })) : known({});
  return {
    resources: [tree({ path: dest, verb, script, compare, timeoutSeconds: 1800 })],
    placement: { slot: SLOT.scripts },
    result: () => ({ dest: values.dest, src: values.src }),
    afterwards: mapProbe(allProbes([describePath(dest), files]), ([folder, listed]) => ({ ...folder, ...listed })),
  };
}
