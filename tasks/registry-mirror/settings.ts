import type { X509Certificate } from 'node:crypto';
import { field, type ReadContext, type Static, splitHostPort } from '../../lib/task-api.ts';
import { distinct, readCertificates } from '../certificates/index.ts';

const { either, flag, mapOf, object, optional, text } = field;

const url = text({
  pattern: '^https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?$',
  expected: 'a URL such as https://mirror.example.test:5443',
  description: 'The mirror. A path must be the whole API root, such as /v2/docker-hub.',
});
const entry = object({
  url,
  ca: optional(text({ description: 'A file, a folder or PEM text, trusted for this mirror only.' })),
  direct: optional(flag({ default: true, description: "Whether the mirror's host is added to NO_PROXY." })),
});
export const section = mapOf(either([url, entry]), {
  propertyNames: text({
    pattern: '^(_default|[a-z\\d][a-z\\d.-]*(:\\d{1,5})?)$',
    expected: 'a registry such as docker.io, or _default for all',
  }),
  description: 'For containerd on control planes and workers: a mirror for each registry. `{}` removes them.',
});

export interface Mirror {
  registry: string;
  url: string;
  host: string;
  direct: boolean;
  certificates: X509Certificate[];
}

export function readMirror(context: ReadContext, registry: string, typed: string | Static<typeof entry>): Mirror[] {
  const given = typeof typed === 'string' ? { url: typed } : typed;
  const path = ['registryMirrors', registry];
  const host = splitHostPort(given.url.split('/')[2] ?? '')?.host;
  if (host === undefined) {
    context.error(path, `${given.url} has no valid host and port`, 'Write it as https://mirror.example.test:5443');
    return [];
  }
  const certificates = given.ca === undefined ? [] : distinct(readCertificates(context, given.ca, [...path, 'ca']));
  return [{ registry, url: given.url.replace(/\/$/, ''), host, direct: given.direct ?? true, certificates }];
}

export function hasApiRoot(mirror: Mirror): boolean {
  return mirror.url.split('/').length > 3;
}
