// Downloads happen on the node, which has the proxy and the trust for them. A plan makes none.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { known } from '../../../../remote/probe.ts';
import { commandLine, shellScript } from '../../../../remote/quote.ts';
import { type Built, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { outcomeOf } from './outcome.ts';

const FOLDER = '/var/cache/provision/downloads';

export interface Download {
  url: string;
  validateCerts?: boolean;
}

export function isUrl(text: string): boolean {
  return /^[a-z][a-z\d+.-]*:\/\/\S+$/i.test(text);
}

/** The node keeps the last download of each URL, and a plan goes by that. */
export function downloadPath(url: string, extension = ''): string {
  return posix.join(FOLDER, createHash('sha256').update(url).digest('hex').slice(0, 32) + extension);
}

/** Downloads to `path`, and goes on. `withoutCopy` is for a plan on a node that has never downloaded it. */
export function downloading(
  { url, validateCerts = true }: Download,
  path: string,
  { environment }: ModuleContext,
  next: () => Work,
  withoutCopy: () => Work,
): Work {
  const script = shellScript(
    'lib/playbook/modules/ansible/packages/shell/download.sh',
    url,
    path,
    validateCerts ? '' : 'yes',
  );
  return question(outcomeOf(script, environment), {
    effect: `download ${shownUrl(url)}`,
    timeoutSeconds: 900,
    meanwhile: () =>
      question(outcomeOf(commandLine('test', '-f', path)), {
        about: [path],
        next: ({ status }) => (status === 0 ? next() : withoutCopy()),
      }),
    next: ({ status, output }) =>
      status === 0 ? next() : failure(`Failed to download ${shownUrl(url)}: ${output.replaceAll(url, shownUrl(url))}`),
  });
}

/** Stands in a plan for a change that only the download can spell out. */
export function afterDownload(name: string, action: string, url: string, isPackage = false): Built {
  const difference = {
    action,
    summary: `from ${shownUrl(url)}`,
    operations: [],
    disruptive: isPackage,
  };
  return {
    resources: [
      { kind: isPackage ? 'package' : 'command', id: `download:${name}`, name, look: () => known(difference) },
    ],
    placement: { slot: SLOT.scripts },
  };
}

export function shownUrl(url: string): string {
  return url.replace(/(?<=:\/\/)[^/@]*@/, '');
}

/** Goes on with these names of packages, of which each URL has become a file on the node. */
export function withRpmFiles(
  names: string[],
  validateCerts: boolean | undefined,
  context: ModuleContext,
  next: (names: string[]) => Work,
): Work {
  const url = names.find(isUrl);
  if (url === undefined) return next(names);
  const path = downloadPath(url, '.rpm');
  const rest = (): Work => withRpmFiles(names.with(names.indexOf(url), path), validateCerts, context, next);
  return downloading({ url, validateCerts }, path, context, rest, () =>
    afterDownload(shownUrl(url), 'install', url, true),
  );
}
