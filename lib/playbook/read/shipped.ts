import { existsSync, readdirSync } from 'node:fs';
import { packagePath } from '../../package-files.ts';

export const SITE_PLAYBOOK = packagePath('playbooks/site.yaml');

export function shippedPlaybooks(): string[] {
  return readdirSync(packagePath('playbooks')).filter((name) => name.endsWith('.yaml'));
}

/** The file at `path`; or, when there is none or it is the importer itself, the shipped playbook that `typed` names. */
export function findPlaybook(typed: string, path: string, isImporter = false): string {
  if (existsSync(path) && !isImporter) return path;
  const shipped = shippedPlaybooks().find((name) => name === typed || name === `${typed}.yaml`);
  return shipped ? packagePath(`playbooks/${shipped}`) : path;
}
