// An HTTP request that the node sends.
import { createHash } from 'node:crypto';
import { type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine, shellScript } from '../../../../remote/quote.ts';
import { BULK_BYTES } from '../../../../resources/file-content.ts';
import { STATE_FOLDER } from '../../../../resources/resource.ts';
import { type ModuleContext, question, type Work } from '../../module.ts';
import type { Source } from './put-file.ts';
import { curlSettings, type Request, wgetSettings } from './request-settings.ts';

export interface Response extends Source {
  /** -1 when there was no answer. */
  status: number;
  /** As Ansible words it. */
  msg: string;
  /** After all redirects. */
  url: string;
  /** With names in lower case. */
  headers: Map<string, string[]>;
  elapsed: number;
  sha1: string;
  /** By the algorithm that was asked for. */
  digest: string;
}

export const REQUEST_DIFFERENCE = 'The node needs curl or wget, and the words of a connection error are theirs.';

/** `next` must use or `discard` content that has stayed on the node as `bulk`. */
export function send(
  request: Request,
  options: { algorithm?: string; bulkFrom?: number; meanwhile?: () => Work; next: (response: Response) => Work },
  context: ModuleContext,
): Work {
  const { url, method = 'GET' } = request;
  const { algorithm = 'sha1', bulkFrom = BULK_BYTES, meanwhile, next } = options;
  return question(responseTo(request, algorithm, bulkFrom, context), {
    effect: `send ${method} to ${shownUrl(url)}`,
    timeoutSeconds: 3600,
    meanwhile,
    isListed: meanwhile !== undefined,
    next,
  });
}

export function discard({ bulk }: Response, then: Work): Work {
  if (!bulk) return then;
  return question(probe(commandLine('rm', '-f', '--', bulk.path), String), {
    effect: 'remove a download',
    next: () => then,
  });
}

/** Without the parts that may be a secret. */
export function shownUrl(url: string): string {
  return url.replace(/(?<=:\/\/)[^/]*@/, '').replace(/[?#].*/s, '');
}

export function savedPath({ url, dest = '' }: Request): string {
  return `${STATE_FOLDER}/downloads/${createHash('sha256').update(`${url}\n${dest}`).digest('hex').slice(0, 16)}`;
}

export function fileNameOf(url: string, headers?: Response['headers']): string {
  const [, quoted, bare] =
    /\bfilename=(?:"([^"]*)"|([^;\s]+))/i.exec(headers?.get('content-disposition')?.[0] ?? '') ?? [];
  const name = (quoted ?? bare ?? shownUrl(url).replace(/^\w+:\/\/[^/]*/, '')).split('/').at(-1) ?? '';
  return /^\.{0,2}$|\p{Cc}/u.test(name) ? 'index.html' : name;
}

function responseTo(request: Request, algorithm: string, bulkFrom: number, context: ModuleContext): Probe<Response> {
  const { url, body, bodyFile = '', decompress = true } = request;
  const saved = savedPath(request);
  const environment = Object.entries(context.environment).map(([name, value]) =>
    commandLine('export', `${name}=${value}`),
  );
  const script = shellScript(
    'lib/playbook/modules/ansible/files/shell/request.sh',
    url,
    saved,
    bulkFrom,
    curlSettings(request),
    wgetSettings(request),
    body?.toString('base64') ?? '',
    bodyFile,
    decompress ? 'yes' : 'no',
    `${algorithm}sum`,
  );
  return probe([...environment, script].join('\n'), (output) => {
    const [ending = '', errors = '', heads = '', last = ''] = output.split('\n');
    const [exit, elapsed = 0] = ending.split(' ').map(Number);
    const [size, sha256, ...sums] = last.split(' ');
    const content = Buffer.from(sha256 || request.method === 'HEAD' ? '' : last, 'base64');
    const [sha1 = '', digest = ''] = sha256
      ? sums
      : ['sha1', algorithm].map((name) => createHash(name).update(content).digest('hex'));
    const bulk = sha256 ? ({ on: 'node', path: saved, size: Number(size), digest: sha256 } as const) : undefined;
    const head = parseHead(Buffer.from(heads, 'base64').toString('latin1'), url);
    const cause = String(Buffer.from(errors, 'base64')).trim();
    const outcome = exit === 0 ? head : { ...head, status: -1, msg: `Request failed: <urlopen error ${cause}>` };
    return { ...outcome, content, bulk, elapsed, sha1, digest };
  });
}

/** The last of the answers that curl or wget has noted. A file or an FTP server gives none. */
export function parseHead(text: string, first: string): Pick<Response, 'status' | 'msg' | 'url' | 'headers'> {
  let [url, status, reason] = [first, 200, ''];
  let headers = new Map<string, string[]>();
  for (const line of text.split(/\r?\n/)) {
    const [, code, words = ''] = /^ *HTTP\/[\d.]+ (\d+) ?(.*)/.exec(line) ?? [];
    const [, name = '', value = ''] = /^ *([\w-]+):(?!\/\/) *(.*)/.exec(line) ?? [];
    if (code) {
      const [location] = status >= 300 && status < 400 ? (headers.get('location') ?? []) : [];
      if (location && URL.canParse(location, url)) url = new URL(location, url).href;
      [status, reason, headers] = [Number(code), words, new Map()];
    } else if (name) headers.set(name.toLowerCase(), [...(headers.get(name.toLowerCase()) ?? []), value]);
  }
  const length = headers.get('content-length')?.[0] ?? 'unknown';
  return { url, status, headers, msg: status < 300 ? `OK (${length} bytes)` : `HTTP Error ${status}: ${reason}` };
}
