import { defineFact, known, type Resource } from '../../lib/task-api.ts';
import { type FoundVersion, isOlder, readVersion, requireVersion, versionSchema } from '../versions/index.ts';
import { CONFIG } from './paths.ts';

const OLDEST = { version: '2.0.4', feature: 'testing a configuration before it goes live' };
const TRACK_FILE = {
  version: '2.1',
  feature: 'the planned configuration',
  otherwise: 'apply again: the next plan knows the version',
};

export const keepalivedVersion = defineFact({
  name: 'keepalived-version',
  schema: versionSchema,
  probe: readVersion('keepalived', CONFIG, '^track_file '),
  assume: () => ({ isInstalled: true }),
});

export function newEnough(found: FoundVersion, keepalivedPackage: Resource): Resource {
  return requireVersion('Keepalived', keepalivedPackage, known(found), [OLDEST], TRACK_FILE);
}

/** Keepalived 2.1 renamed it, and complains of the old name. */
export function trackFileKeyword(version: string | undefined): string {
  return version && isOlder(version, TRACK_FILE.version) ? 'vrrp_track_file' : 'track_file';
}
