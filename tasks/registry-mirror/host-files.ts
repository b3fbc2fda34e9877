import { file, groupBy, type Resource } from '../../lib/task-api.ts';
import { describeCertificate, identityContent } from '../certificates/index.ts';
import { encodeLogin, type Resolve } from './credentials.ts';
import { hasApiRoot, type Mirror } from './settings.ts';

interface Target {
  hostsFolder: string;
  /** Whether logins go into these files, as a header. */
  hasLogins: boolean;
  resolve: Resolve;
}

// containerd reads these files at each pull, so nothing restarts.
export function hostFiles(mirrors: Mirror[], target: Target): Resource[] {
  return [...groupBy(mirrors, ({ registry }) => registry)].flatMap(([registry, own]) => {
    const folder = `${target.hostsFolder}/${registry}`;
    const hosts = own.map((mirror, index) => hostOf(mirror, folder, index === 0 ? '' : `-${index + 1}`, target));
    return [
      ...hosts.flatMap(({ files }) => files),
      file({
        path: `${folder}/hosts.toml`,
        content: `# Managed by provision.\n${hosts.map(({ table }) => table).join('\n')}`,
        mode: target.hasLogins && own.some(({ login }) => login) ? 0o600 : 0o644,
        sensitive: ['(?<=[Aa]uthorization\\s*=).*'],
        configOf: 'containerd',
      }),
    ];
  });
}

function hostOf(mirror: Mirror, folder: string, suffix: string, target: Target): { table: string; files: Resource[] } {
  const { url, certificates, login, client } = mirror;
  const name = `host.${JSON.stringify(url)}`;
  const lines = [`[${name}]`, '  capabilities = ["pull", "resolve"]'];
  const files: Resource[] = [];
  if (certificates.length > 0) {
    const path = `${folder}/mirror-ca${suffix}.pem`;
    lines.push(`  ca = ${JSON.stringify(path)}`);
    files.push(
      file({ path, content: certificates.join(''), summary: certificates.map(describeCertificate).join(' and ') }),
    );
  }
  if (client) {
    // One file for both, so that no pull meets a new certificate with the old key.
    const path = `${folder}/mirror-client${suffix}.pem`;
    const summary = `${describeCertificate(client.leaf)}, with its key`;
    lines.push(`  client = ${JSON.stringify(path)}`);
    files.push(file({ path, content: identityContent(client, target.resolve), mode: 0o600, sensitive: true, summary }));
  }
  if (hasApiRoot(mirror)) lines.push('  override_path = true');
  if (login && target.hasLogins)
    lines.push(`  [${name}.header]`, `    Authorization = "Basic ${encodeLogin(login, target.resolve)}"`);
  return { table: `${lines.join('\n')}\n`, files };
}
