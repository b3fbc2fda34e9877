import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { choice, flag, integer, list } from '../../../../document/fields.ts';
import { attempt } from '../../../../errors.ts';
import { allProbes } from '../../../../remote/probe.ts';
import { defineModule, failure, type ModuleContext, question, type Result, type Work } from '../../module.ts';
import { anyValue, matching, nodePath, normalPath, oneLine, type Values } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { asJson, asText } from './as-text.ts';
import { downloaded } from './downloaded.ts';
import { refuseTogether } from './exclusive.ts';
import { LABELS } from './labels.ts';
import { lookAt } from './look-at.ts';
import { onNode } from './node-source.ts';
import { discard, fileNameOf, REQUEST_DIFFERENCE, type Response, send } from './request.ts';
import { REQUESTING, type Request } from './request-settings.ts';

const params = {
  ...REQUESTING,
  method: matching(/^[A-Za-z]+$/, 'one word, such as GET or POST'),
  body: anyValue,
  body_format: choice(['raw', 'json', 'form-urlencoded']),
  src: oneLine,
  remote_src: flag(),
  status_code: { ...list(integer(-1, 999)), separator: ',' },
  return_content: flag(),
  follow_redirects: choice(['all', 'none', 'safe', 'urllib2'], {
    aliases: { yes: 'all', true: 'all', no: 'none', false: 'none' },
  }),
  ca_path: nodePath,
  unix_socket: nodePath,
  creates: nodePath,
  removes: nodePath,
  dest: nodePath,
  ...ATTRIBUTES,
  ...LABELS,
};

type Options = Values<typeof params>;

const MOST_BYTES_READ = 64 * 2 ** 20;

export const uri = defineModule({
  name: 'uri',
  summary: 'Has the node send an HTTP request.',
  differences: [
    REQUEST_DIFFERENCE,
    'A plan sends no request, so it does not know the result. No rollback takes a request back.',
    'With `dest`, it always asks for the content, and counts as a change only if the file changes.',
  ],
  params,
  target: 'dest',
  build(values, context) {
    refuseTogether(values, context, ['body', 'src']);
    const { creates, removes } = values;
    const next = (response: Response): Work => answered(response, values, context);
    const sending = send(
      requestOf(values, context),
      { next, bulkFrom: values.dest && !values.return_content ? undefined : MOST_BYTES_READ },
      context,
    );
    if (!creates && !removes) return sending;
    return question(allProbes([lookAt(creates ?? '/'), lookAt(removes ?? '/')]), {
      next([made, needed]) {
        if (creates && made.followed) return { result: { stdout: `skipped, since '${creates}' exists` } };
        return needed.followed ? sending : { result: { stdout: `skipped, since '${removes}' does not exist` } };
      },
    });
  },
});

function requestOf(values: Options, context: ModuleContext): Request {
  const { body, body_format = 'raw', src, remote_src, follow_redirects = 'safe', timeout = 30, headers = {} } = values;
  const method = values.method?.toUpperCase() ?? 'GET';
  const encode = { raw: asText, json: asJson, 'form-urlencoded': (given: unknown) => formOf(given, context) }[
    body_format
  ];
  const text = body === undefined || typeof body === 'string' ? body : encode(body);
  const type = { raw: undefined, json: 'application/json', 'form-urlencoded': 'application/x-www-form-urlencoded' }[
    body_format
  ];
  const hasType = Object.keys(headers).some((name) => name.toLowerCase() === 'content-type');
  const local = src && !remote_src ? context.source('src', src, 'files', (path) => readFileSync(path)) : undefined;
  const isSafe = method === 'GET' || method === 'HEAD';
  return {
    ...values,
    method,
    timeout,
    headers: type && !hasType ? { ...headers, 'Content-Type': type } : headers,
    body: text === undefined ? local : Buffer.from(text),
    bodyFile: remote_src && src ? onNode(src, context) : undefined,
    followsRedirects: { all: true, none: false, safe: isSafe, urllib2: isSafe || method === 'POST' }[follow_redirects],
  };
}

function answered(response: Response, values: Options, context: ModuleContext): Work {
  const { status_code: wanted = [200], dest } = values;
  const result = resultOf(response, values);
  if (!wanted.includes(response.status))
    return discard(
      response,
      failure(`Status code was ${response.status} and not [${wanted.join(', ')}]: ${response.msg}`, result),
    );
  if (!dest && response.bulk && values.return_content)
    return discard(
      response,
      failure('The content is too large to return. Give `dest`, and leave `return_content` out.'),
    );
  if (!dest || response.status === 304 || response.status === -1) return discard(response, { result });
  const inside = posix.join(dest, fileNameOf(response.url, response.headers));
  return question(allProbes([lookAt(normalPath(dest)), lookAt(inside)]), {
    next([outer, inner]) {
      const found = outer.followed?.type === 'directory' ? inner : outer;
      return { ...downloaded(response, found, values, context), result: () => ({ ...result, path: found.path }) };
    },
  });
}

function resultOf({ headers, status, msg, url, elapsed, content }: Response, values: Options): Result {
  const [type = '', location] = ['content-type', 'location'].map((name) => headers.get(name)?.[0]);
  const text = content.toString(/charset="?(iso-8859-1|latin-?1)\b/i.test(type) ? 'latin1' : 'utf8');
  const json: unknown = /[/+](json|javascript)\s*(;|$)/i.test(type) ? attempt(() => JSON.parse(text)) : undefined;
  const cookies = (headers.get('set-cookie') ?? []).map((line) => line.replace(/;.*/, ''));
  return {
    ...Object.fromEntries([...headers].map(([name, all]) => [name.replaceAll('-', '_'), all.join(', ')])),
    ...(location && { location: attempt(() => new URL(location, values.url).href) ?? location }),
    status,
    msg,
    url,
    elapsed,
    redirected: url !== values.url,
    ...(status > 0 &&
      status < 300 && {
        cookies: Object.fromEntries(cookies.map((cookie) => cookie.split(/=(.*)/, 2))),
        cookies_string: cookies.join('; '),
      }),
    ...(json !== undefined && { json }),
    ...(values.return_content && { content: text }),
  };
}

function formOf(body: unknown, { refuse }: ModuleContext): string {
  const fields = (Array.isArray(body) ? body : Object.entries(Object(body))).map((field): unknown[] =>
    Array.isArray(field) && field.length === 2
      ? field
      : refuse('body', 'a form is a mapping, or a list of pairs', 'Write each entry as [NAME, VALUE].'),
  );
  const pairs = fields.flatMap(([name, value]) =>
    [value].flat().flatMap((one): [string, string][] => (one === null ? [] : [[asText(name), asText(one)]])),
  );
  return String(new URLSearchParams(pairs));
}
