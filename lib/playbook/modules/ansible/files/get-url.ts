import { posix } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { allProbes, type Probe, probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import {
  type Answer,
  defineModule,
  failure,
  type ModuleContext,
  question,
  type Result,
  type Work,
} from '../../module.ts';
import { matching, nodePath, noEffect, normalPath, required, type Values } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { BACKUP_DIFFERENCE } from './backup.ts';
import { inItsFolder } from './coming.ts';
import { downloaded, onlyAttributes } from './downloaded.ts';
import { LABELS } from './labels.ts';
import { type Found, lookAt } from './look-at.ts';
import { discard, fileNameOf, REQUEST_DIFFERENCE, type Response, savedPath, send } from './request.ts';
import { REQUESTING } from './request-settings.ts';

const params = {
  ...REQUESTING,
  dest: required(nodePath),
  checksum: matching(
    /^((md5|sha1|sha224|sha256|sha384|sha512):.+)?$/,
    'ALGORITHM:DIGEST or ALGORITHM:URL, as in sha256:…',
  ),
  ...ATTRIBUTES,
  ...LABELS,
  backup: flag(),
  tmp_dest: noEffect('A download waits in /var/lib/provision until it takes its place.'),
};

interface Download {
  values: Values<typeof params>;
  algorithm: string;
  context: ModuleContext;
  /** What is at `dest`, or at the likely name in it. */
  found: Found;
  isFolder: boolean;
}

export const getUrl = defineModule({
  name: 'get_url',
  summary: 'Has the node download a file.',
  differences: [
    BACKUP_DIFFERENCE,
    REQUEST_DIFFERENCE,
    'Without `force` or `checksum`, a file that exists is left as it is, so that a plan can tell. Ansible asks the server for a newer one.',
    'A plan downloads nothing, so it cannot tell whether a file that exists will change with `force`, a checksum URL or a folder as `dest`.',
  ],
  params,
  target: 'dest',
  build(values, context) {
    const { url, force } = values;
    const [, algorithm = 'sha1', checksum] = /^(\w+):(.*)/.exec(values.checksum ?? '') ?? [];
    const dest = normalPath(values.dest);
    const inside = posix.join(dest, fileNameOf(url));
    const digests = checksum ? [dest, inside].map((path) => digestAt(path, algorithm)) : [];
    return question(allProbes([lookAt(dest), lookAt(inside), allProbes(digests)]), {
      isGuess: true,
      next([outer, inner, present]) {
        const isFolder = outer.followed?.type === 'directory' || values.dest.endsWith('/');
        const found = isFolder ? inner : outer;

        const download = { values, algorithm, context, found, isFolder };
        const withDigest = (expected: string | undefined): Work => {
          if (expected !== undefined && !/^[\da-f]+$/.test(expected)) return failure('The checksum format is invalid');
          const isRight = expected ? expected === present[Number(isFolder)] : found.followed && !isFolder;
          if (force || !isRight) return fetched(download, expected, !found.followed || (!!expected && !isRight));
          const said = (isChanged: boolean): string =>
            `file already exists${isChanged ? ' but file attributes changed' : ''}`;
          return {
            ...onlyAttributes(found, values),
            result: (isChanged) => ({ url, dest: found.path, elapsed: 0, msg: said(isChanged) }),
          };
        };
        if (!checksum || !/^(https?|ftp|file):\/\//.test(checksum))
          return withDigest(checksum?.replaceAll(/\W/g, '').toLowerCase());
        const next = (response: Response): Work => {
          const digest = digestIn(String(response.content), fileNameOf(url));
          const missing = `Unable to find a checksum for file '${fileNameOf(url)}' in '${checksum}'`;
          return discard(response, refusal(response, values) ?? (digest ? withDigest(digest) : failure(missing)));
        };
        return send(
          { ...values, url: checksum },
          { next, meanwhile: found.followed ? undefined : () => expectation(download) },
          context,
        );
      },
    });
  },
});

/** From a list in the format of sha256sum or of BSD, or from a file with nothing else. */
export function digestIn(list: string, name: string): string | undefined {
  if (/^\w+$/.test(list.trim())) return list.trim().toLowerCase();
  const entries = list.split(/\r?\n/).map((line) => {
    const bsd = /^\w+ ?\((?<path>.+)\) ?= (?<digest>\w+)$/.exec(line);
    return (bsd ?? /^(?<digest>\w+)\s+\*?[./]*(?<path>.+)$/.exec(line))?.groups;
  });
  return entries.find((entry) => entry?.path === name)?.digest?.toLowerCase();
}

export function refusal(
  { status, msg, elapsed }: Response,
  { url, dest }: { url: string; dest: string },
): Answer | undefined {
  if (status === 200) return undefined;
  const result = { url, dest, elapsed };
  return status === -1
    ? failure(msg, result)
    : failure(`Request failed: ${msg}`, { ...result, status_code: status, response: msg });
}

function fetched(download: Download, expected: string | undefined, isSure: boolean): Work {
  const { values, algorithm, context, found, isFolder } = download;
  const next = (response: Response): Work => {
    const { digest, sha1, msg, elapsed } = response;
    const failed = refusal(response, values);
    if (failed) return discard(response, failed);
    if (expected && digest !== expected)
      return discard(response, failure(`The checksum for ${found.path} did not match ${expected}; it was ${digest}.`));
    const dest = isFolder
      ? posix.join(normalPath(values.dest), fileNameOf(response.url, response.headers))
      : found.path;
    return question(allProbes([lookAt(dest), digestAt(dest, 'sha1')]), {
      next([present, before]) {
        if (present.missingFolders.length > 0)
          return discard(
            response,
            failure(`Destination ${posix.dirname(dest)} does not exist`, { url: values.url, dest }),
          );
        const result = {
          url: values.url,
          dest,
          msg,
          status_code: 200,
          elapsed,
          checksum_src: sha1,
          checksum_dest: before || null,
        };
        if (before === sha1) return discard(response, { ...onlyAttributes(present, values), result: () => result });
        const built = downloaded(response, present, values, context);
        const told = (isChanged: boolean): Result => {
          const { checksum: _, ...rest } = built.result?.(isChanged) ?? {};
          return { ...rest, ...result };
        };
        return { ...built, result: told };
      },
    });
  };
  return send(values, { algorithm, next, meanwhile: isSure ? () => expectation(download) : undefined }, context);
}

/** For a plan: a file whose content nobody has seen. */
function expectation({ values, found, context }: Download): Work {
  const bulk = { on: 'node', path: savedPath(values), size: 0, digest: '0'.repeat(64) } as const;
  return inItsFolder(downloaded({ content: Buffer.alloc(0), bulk }, found, values, context), found, []);
}

function digestAt(path: string, algorithm: string): Probe<string> {
  return probe(`[ ! -f ${quote(path)} ] || ${algorithm}sum <${quote(path)}`, (output) => output.replace(/ .*/s, ''));
}
