// Clients fail once a CA is gone, and neither a file's name nor its base64 tells a reviewer which one that is.
import { X509Certificate } from 'node:crypto';
import { remember, unique } from '../../collections.ts';
import { attempt } from '../../errors.ts';
import { type FileContent, type FileEdit, isInternal } from '../../resources/resource.ts';
import type { Comparison } from '../model.ts';
import type { NodeState } from '../state/state.ts';
import { secretFilesOf } from './compare.ts';

const BEGIN = '-----BEGIN CERTIFICATE-----';
const MOST_NAMED = 5;

// Nodes mostly share their certificates.
const names = new Map<string, string | undefined>();

/** Gives a note for each file that loses a CA, unless the plan puts that CA into another file. */
export function nameDroppedCertificates({ differences, resources }: Comparison, state: NodeState): string[] {
  const edits = [...differences.values()]
    .flatMap(({ operations }) => operations)
    .filter((operation): operation is FileEdit => operation.type === 'edit' && !isInternal(operation.path));
  const holding = edits.filter(({ observed }) => observed?.content.includes(BEGIN));
  if (holding.length === 0) return [];
  const kept = new Set(edits.flatMap((one) => certificatesIn(one.edit(one.observed))));
  const secretFiles = secretFilesOf(resources, state);
  return holding.flatMap(({ path, observed }) => {
    const gone = secretFiles.has(path) ? [] : certificatesIn(observed).filter((body) => !kept.has(body));
    const dropped = unique(gone.flatMap((body) => remember(names, body, () => nameOf(body)) ?? []));
    if (dropped.length === 0) return [];
    const more = dropped.length > MOST_NAMED ? ` and ${dropped.length - MOST_NAMED} more` : '';
    return `this drops the CA ${dropped.slice(0, MOST_NAMED).join(', the CA ')}${more} from ${path}`;
  });
}

function certificatesIn(file: FileContent | undefined): string[] {
  const blocks = String(file?.content ?? '').matchAll(/-----BEGIN CERTIFICATE-----([^-]*)-----END/g);
  return [...blocks].map(([, body = '']) => body.replaceAll(/\s/g, ''));
}

/** A self-signed certificate is its own CA, whatever its extensions say. */
function nameOf(body: string): string | undefined {
  const certificate = attempt(() => new X509Certificate(Buffer.from(body, 'base64')));
  if (!certificate || (!certificate.ca && certificate.subject !== certificate.issuer)) return undefined;
  const { subject, validTo } = certificate;
  // A renewed CA often keeps its subject.
  const expiry = attempt(() => new Date(validTo).toISOString().slice(0, 10)) ?? validTo;
  return `"${subject?.replaceAll('\n', ', ') ?? ''}" (expires ${expiry})`;
}
