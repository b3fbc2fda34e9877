import { unescape } from 'node:querystring';
import { fail } from '../error.ts';
import type { Library } from '../values/signature.ts';
import { asText, mappingOf } from '../values/value.ts';
import { ofText } from './text.ts';

// Node's URL would add and drop parts, such as a slash or the usual port.
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const HOST_PARTS = /^(?:([^:]*)(?::(.*))?@)?(?:\[([^\]]*)\]|([^:]*))(?::(\d*))?$/;

export const URL_FILTERS: Library = {
  urldecode: ofText('', (text) => unescape(text.replaceAll('+', ' '))),
  urlsplit: ofText('query?', (text, part = '') => {
    const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(text) ?? [];
    const [, username = null, password = null, bracketed, host = bracketed, port] =
      (netloc.length < 2000 ? HOST_PARTS.exec(netloc) : null) ?? fail('the host or the port is not valid');
    const parts = mappingOf({
      fragment,
      hostname: host?.toLowerCase() || null,
      netloc,
      password,
      path,
      port: port ? BigInt(port) : null,
      query,
      scheme: scheme.toLowerCase(),
      username,
    });
    if (part === '') return parts;
    return parts.has(asText(part))
      ? (parts.get(part) ?? null)
      : fail(`expected one of ${[...parts.keys()].map(asText).join(', ')}`);
  }),
};
