import { file, type Resource } from '../../lib/task-api.ts';
import { describeCertificate } from '../certificates/index.ts';
import { hasApiRoot, type Mirror } from './settings.ts';

// containerd reads these files at each pull, so nothing restarts.
export function hostFiles(mirror: Mirror, hostsFolder: string): Resource[] {
  const folder = `${hostsFolder}/${mirror.registry}`;
  const caFile = `${folder}/mirror-ca.pem`;
  const hasCa = mirror.certificates.length > 0;
  const lines = [
    '# Managed by provision.',
    `[host.${JSON.stringify(mirror.url)}]`,
    '  capabilities = ["pull", "resolve"]',
    ...(hasCa ? [`  ca = ${JSON.stringify(caFile)}`] : []),
    ...(hasApiRoot(mirror) ? ['  override_path = true'] : []),
  ];
  const summary = mirror.certificates.map(describeCertificate).join(' and ');
  return [
    ...(hasCa ? [file({ path: caFile, content: mirror.certificates.join(''), summary })] : []),
    file({
      path: `${folder}/hosts.toml`,
      content: `${lines.join('\n')}\n`,
      sensitive: ['(?<=[Aa]uthorization\\s*=).*'],
      configOf: 'containerd',
    }),
  ];
}
