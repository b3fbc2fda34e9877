import { groupBy, onNodes, type Problem, unique } from '../../lib/task-api.ts';
import { dayOf, daysLeft, SOON_DAYS } from '../certificates/index.ts';
import type { Certificate, Found } from './read.ts';

interface Expiry {
  subject: string;
  /** The day, and the exact time. */
  expires: string;
  expiresAt: string;
  daysLeft: number;
}

/** The dates are the file's. One without a `path` is only served. */
export interface ClusterCertificate extends Expiry {
  node: string;
  path?: string;
  port?: number;
  /** What that port shows, if anything. */
  served?: Expiry & { matchesFile?: boolean };
  /** A program that has been running since before the file was written. */
  staleIn?: string;
}

type OnNode = Found & { node: string };

const ROTATED_SHARE = 0.1;

/** `found` has what each node holds, by its name. */
export function judgeClusterCertificates(found: Map<string, Found[]>): {
  certificates: ClusterCertificate[];
  problems: Problem[];
  warnings: string[];
} {
  const all = [...found].flatMap(([node, own]) => own.map((one) => ({ ...one, node })));
  const dated = all.filter((one) => earliestOf(one));
  const expired = dated.filter((one) => leftOf(one) < 0);
  const isHarmless = (one: OnNode): boolean => Boolean(one.place.mayExpire && earliestOf(one).isSelfSigned);
  const inWords = ({ message, remedy }: Problem): string => `${message}. ${remedy}`;
  const harmless = expiries(expired.filter(isHarmless)).map(({ message, remedy }) => ({
    message: `${message}, but clients do not check a self-signed one`,
    remedy,
  }));
  const remarks = onNodes(all.flatMap((one) => remarksOn(one).map((value) => ({ name: one.node, value }))));
  return {
    certificates: dated.map(describe),
    problems: expiries(expired.filter((one) => !isHarmless(one))),
    warnings: [
      ...[...harmless, ...expiries(dated.filter(isDueSoon))].map(inWords),
      ...remarks.map(({ message, remedy, nodes }) => inWords({ message: `on ${namesOf(nodes)}, ${message}`, remedy })),
    ],
  };
}

function describe({ node, path, port, inFile, served, isStale, place }: OnNode): ClusterCertificate {
  return {
    node,
    path,
    ...expiryOf((inFile ?? served) as Certificate),
    port,
    served: served && { ...expiryOf(served), matchesFile: inFile && inFile.fingerprint256 === served.fingerprint256 },
    staleIn: isStale ? place.reader : undefined,
  };
}

function expiryOf(certificate: Certificate): Expiry {
  const { subject, validTo } = certificate;
  return {
    subject,
    expires: dayOf(validTo),
    expiresAt: new Date(validTo).toISOString(),
    daysLeft: daysLeft(certificate),
  };
}

/** Of the file and of what is served. */
function earliestOf({ inFile, served }: Found): Certificate {
  return (served && (!inFile || endOf(served) < endOf(inFile)) ? served : inFile) as Certificate;
}

function endOf({ validTo }: Certificate): number {
  return Date.parse(validTo);
}

function leftOf(one: Found): number {
  return endOf(earliestOf(one)) - Date.now();
}

function isDueSoon(one: Found): boolean {
  const certificate = earliestOf(one);
  const life = endOf(certificate) - Date.parse(certificate.validFrom);
  if (one.place.rotates && leftOf(one) > life * ROTATED_SHARE) return false;
  return leftOf(one) >= 0 && daysLeft(certificate) < SOON_DAYS;
}

/** One for each remedy, since a cluster's certificates were made together, and expire together. */
function expiries(all: OnNode[]): Problem[] {
  const soonestFirst = all.toSorted((a, b) => leftOf(a) - leftOf(b));
  return [...groupBy(soonestFirst, ({ place }) => place.remedy)].map(([remedy, same]) => {
    const [first] = same;
    const certificate = earliestOf(first);
    const what = certificate === first.inFile ? first.path : `the certificate on port ${first.port}`;
    const hasExpired = leftOf(first) < 0;
    const message = `${what} on ${first.node} ${hasExpired ? 'expired' : 'expires'} on ${dayOf(certificate.validTo)}`;
    const others = same.slice(1).map(({ node }) => node);
    const more = `, and ${others.length} more on ${namesOf(unique(others).toSorted())} ${hasExpired ? 'too' : 'soon'}`;
    return { message: others.length > 0 ? message + more : message, remedy };
  });
}

function remarksOn({ place, path, port, inFile, served, isStale, lacksOpenssl }: Found): Problem[] {
  const differs = inFile && served && inFile.fingerprint256 !== served.fingerprint256;
  return [
    path && !inFile && { message: `${path} holds no certificate that can be read`, remedy: 'Restore that file.' },
    differs && { message: `port ${port} serves another certificate than ${path}`, remedy: 'Restart its server.' },
    isStale && {
      message: `${place.reader} has been running since before ${path} was written, and reads it only when it starts`,
      remedy: place.remedy,
    },
    lacksOpenssl && { message: 'the served certificates were not compared', remedy: 'Install openssl there.' },
  ].filter((remark) => typeof remark === 'object');
}

function namesOf(nodes: string[]): string {
  const names = unique(nodes);
  return names.length > 6 ? `${names.length} nodes` : names.join(', ');
}
