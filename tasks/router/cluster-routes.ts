// Checks a cluster's Routes as the inventory's routes are checked, and for what only the operator may write.
import { type ClusterRoute, causeOf, findViolations, type Path, type ReadContext } from '../../lib/task-api.ts';
import { dateTrouble, daysLeft, type Identity, type TlsReader, tlsReader } from '../certificates/index.ts';
import type { Labels } from './label-selector.ts';
import { type RouteSection, route as routeSchema } from './route-schema.ts';
import { idOf, type Route, readRoutes } from './routes.ts';

/** A Route that some router selects. With an error, it is left out. */
export interface Candidate extends ClusterRoute {
  name: string;
  namespace: string;
}

// A route is as safe without these, so a mistake in one costs only that setting, as in OKD.
const TUNING = new Set<unknown>(['balance', 'cookie', 'timeout', 'tunnelTimeout', 'checkInterval', 'serverMaxconn']);
const PEM_KEYS = ['certificate', 'key', 'caCertificate', 'destinationCACertificate'] as const;

/** The routes of the sound candidates. The others get errors. */
export function readCandidates(
  context: ReadContext,
  candidates: Candidate[],
  labelsOf: (namespace: string) => Labels,
): Map<Route, Candidate> {
  const read = (all: Candidate[], readerOf: (own: ReadContext) => TlsReader): Map<Route, Candidate> => {
    const sound = all.filter(({ errors }) => errors.length === 0);
    const own = reportingTo(sound, context);
    const routes = readRoutes(
      own,
      sound.map(({ given }) => given as RouteSection),
      readerOf(own),
      labelsOf,
    );
    return new Map(routes.map((route) => [route, sound[route.index] as Candidate]));
  };
  for (const candidate of candidates) checkShape(candidate);
  // A reader reports a shared certificate's faults only for its first route, so the first pass shares none.
  for (const [{ identity }, { errors }] of read(candidates, unshared)) {
    const message = identity && whyUnusable(identity);
    if (message) errors.push({ place: 'tls.certificate', message });
  }
  return read(candidates, tlsReader);
}

function checkShape(candidate: Candidate): void {
  const { errors, notes } = candidate;
  const given = (candidate.given = JSON.parse(JSON.stringify(candidate.given)));
  for (const { path, message } of findViolations(given, routeSchema as object)) {
    const [key = ''] = path;
    if (!TUNING.has(key)) errors.push({ place: path.join('.'), message });
    else {
      notes.push({ place: path.join('.'), message: `ignored: ${message}` });
      delete given[key];
    }
  }
  // OKD shows its default certificate then.
  if (given.tls && !given.tls.certificate) delete given.tls.caCertificate;
  // In an inventory other text is the name of a file, and a Route must not get at the files of this machine.
  for (const key of PEM_KEYS.filter((name) => given.tls?.[name] !== undefined)) {
    const [pem] = (typeof given.tls[key] === 'string' && /-----BEGIN [^]*/.exec(given.tls[key])) || [];
    if (pem) given.tls[key] = pem;
    else errors.push({ place: `tls.${key}`, message: 'expected PEM text' });
  }
}

/** What would otherwise fail the whole run, when the files are made or when HAProxy checks them. */
function whyUnusable({ leaf, issuers }: Identity): string | undefined {
  if (daysLeft(leaf) < 0) return `it ${dateTrouble(leaf)}`;
  try {
    // The level that Debian and RHEL set for OpenSSL. Node's module is loaded late, since most runs need none.
    const { createSecureContext } = process.getBuiltinModule('node:tls');
    createSecureContext({ cert: [leaf, ...issuers].join(''), ciphers: 'DEFAULT:@SECLEVEL=2' });
    return undefined;
  } catch (error) {
    return `OpenSSL refuses it: ${Object(error).reason ?? causeOf(error)}`;
  }
}

function unshared(context: ReadContext): TlsReader {
  return {
    identity: (...args) => tlsReader(context).identity(...args),
    chain: (...args) => tlsReader(context).chain(...args),
  };
}

/** A context in which `routes[N]` is the Nth of these. */
function reportingTo(candidates: Candidate[], context: ReadContext): ReadContext {
  const ownerOf = ([, index]: Path): Candidate => candidates[Number(index)] as Candidate;
  const inside = (path: Path): string => path.slice(2).join('.');
  const placeOf = (path: Path): string => `the Route ${idOf(ownerOf(path))}`;
  return {
    ...context,
    error: (path, message) => void ownerOf(path).errors.push({ place: inside(path), message }),
    warn: (path, message) => void ownerOf(path).notes.push({ place: inside(path), message }),
    placeOf,
    secret: (path, source) => ({
      name: `routesFrom.${idOf(ownerOf(path))}.key`,
      place: placeOf(path),
      folder: '',
      source,
    }),
  };
}
