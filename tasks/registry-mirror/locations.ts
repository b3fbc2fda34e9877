// CRI-O and Podman name a mirror as they name an image: a host and a path of repositories, with no scheme and no /v2.
import type { Mirror } from './settings.ts';

const DOCKER_HUB = /^(registry-1|index)\.docker\.io$/;
const HOST = /^[a-z\d]([a-z\d.-]*[a-z\d])?(:\d+)?$/i;
const API_ROOT = /^(\/v2(\/[a-z\d]+((\.|_{1,2}|-+)[a-z\d]+)*)*)?$/;

/** The name under which they look for its certificates and its login. */
export function hostNameOf({ hostPort, url }: Mirror): string {
  if (DOCKER_HUB.test(hostPort)) return 'docker.io';
  // Without a dot or a port, it would be taken for a user of Docker Hub.
  return /[.:]|^localhost$/.test(hostPort) ? hostPort : `${hostPort}:${url.startsWith('https:') ? 443 : 80}`;
}

export function locationOf(mirror: Mirror): string {
  return hostNameOf(mirror) + apiRootOf(mirror).replace(/^\/v2/, '');
}

/** Why they cannot use this mirror, and what to do. */
export function whyUnusable(mirror: Mirror): { message: string; remedy: string } | undefined {
  const because = (reason: string, remedy: string): ReturnType<typeof whyUnusable> => ({
    message: `CRI-O and Podman do not get this mirror: ${reason}`,
    remedy,
  });
  if (mirror.registry === '_default') return because('they have no _default', 'Name each registry.');
  if (!HOST.test(mirror.hostPort))
    return because('they take only a DNS name or an IPv4 address', 'Give the mirror a name without "_".');
  if (!API_ROOT.test(apiRootOf(mirror)))
    return because('they need a path in lower case that starts with /v2', 'Use a host or port that serves /v2 itself.');
  return undefined;
}

function apiRootOf({ url }: Mirror): string {
  return url.replace(/^\w+:\/\/[^/]*/, '');
}
