import { X509Certificate } from 'node:crypto';
import { attempt, commandLine, type Node, type Probe, probe, shellScript } from '../../lib/task-api.ts';
import { subjectOf } from '../certificates/index.ts';
import { PLACES, type Place } from './places.ts';

export interface Certificate {
  subject: string;
  validFrom: string;
  validTo: string;
  fingerprint256: string;
  isSelfSigned: boolean;
}

/** What a node has in one place. */
export interface Found {
  place: Place;
  path?: string;
  /** Undefined where the file holds none that can be read. */
  inFile?: Certificate;
  port?: number;
  /** Undefined where the port shows none. */
  served?: Certificate;
  /** The place's reader is older than the file. */
  isStale: boolean;
  lacksOpenssl: boolean;
}

export function readClusterCertificates({ address }: Pick<Node, 'address'>, places = PLACES): Probe<Found[]> {
  const looks = places.map(({ pattern, port = '', manifest = '', unless = '', reader = '', isOnlyServed }, index) =>
    commandLine('look', index, pattern, port, manifest, unless, reader, isOnlyServed ? 'yes' : ''),
  );
  const script = [shellScript('tasks/cluster-certificates/shell/read.sh', address), ...looks, 'wait'].join('\n');
  return probe(script, (output) => {
    const lines = output.split('\n').map((line) => line.split('\t'));
    return places.flatMap((place, index): Found[] => {
      const linesOf = (kind: string): string[][] => lines.filter((line) => line[0] === kind && line[1] === `${index}`);
      const [[, , port, served] = []] = linesOf('served');
      const shared = {
        place,
        port: port ? Number(port) : undefined,
        served: certificateOf(served),
        isStale: linesOf('stale').length > 0,
        lacksOpenssl: linesOf('no-openssl').length > 0,
      };
      if (place.isOnlyServed) return shared.served ? [shared] : [];
      return linesOf('file').map(([, , path, text]) => ({ ...shared, path, inFile: certificateOf(text) }));
    });
  });
}

function certificateOf(base64: string | undefined): Certificate | undefined {
  const certificate = base64 ? attempt(() => new X509Certificate(Buffer.from(base64, 'base64'))) : undefined;
  if (!certificate) return undefined;
  const { validFrom, validTo, fingerprint256, issuer, subject } = certificate;
  // A kubelet signs with a CA that it makes up and throws away, and calls that NODE-ca@TIME.
  const isSelfSigned = issuer === subject || /^CN=.*-ca@\d+$/.test(issuer);
  return { subject: subjectOf(certificate), validFrom, validTo, fingerprint256, isSelfSigned };
}
