// The proxy for dnf and yum, and for subscription-manager, which writes some of their repositories.
import { block, file, line, type Resource, unique, uniqueBy } from '../../lib/task-api.ts';
import { RHSM_CONFIG } from './facts.ts';
import * as formats from './formats.ts';
import { parseProxyUrl } from './proxy-url.ts';
import { secretsOf } from './settings.ts';
import { isExcluded, MARKER, provides, sensitive, type WriterInput } from './writer.ts';

/** Loaded before each install of a package. */
const DNF_ENVIRONMENT = '/etc/provision/dnf.env';
/** subscription-manager copies a login to redhat.repo as it is. On the way, this is trimmed, expanded or cut off. */
const GARBLED_IN_INI = /^[\s"';]|\s$|\s;|[$\\]/;

export function dnfResources(input: WriterInput): Resource[] {
  const { facts, proxy, visibleTo } = input;
  if (!facts.dnfFile) return [];
  const direct = uniqueBy(facts.dnfRepositories, ({ file: path, id }) => `${path} ${id}`).filter(({ host }) =>
    isExcluded(proxy, host),
  );
  // A proxy in dnf.conf wins over the variables, so where it would be wrong, there is none.
  if (hidesLogin(input) || excludedRhsmHosts(input).length > 0) {
    // Before curl 7.86, NO_PROXY takes no range. "*" counts only alone.
    const hosts = [direct.map(({ host }) => host), excludedRhsmHosts(input), facts.dnfDirectHosts ?? []].flat();
    const content = formats.dnfEnvironment(proxy.noProxy.includes('*') ? [] : unique(hosts).toSorted());
    return [file({ path: DNF_ENVIRONMENT, content, provides })];
  }
  const shared = { sensitive, provides };
  const content = formats.dnfSetting(visibleTo('dnf'));
  return [
    block({ ...shared, path: facts.dnfFile, marker: MARKER, section: 'main', content }),
    ...direct.map(({ file: path, id }) =>
      block({ ...shared, path, marker: `${MARKER} ${id}`, section: id, content: 'proxy=_none_' }),
    ),
    ...rhsmResources(input),
  ];
}

export function dnfNotes(input: WriterInput): string[] {
  const [host] = input.facts.dnfFile ? excludedRhsmHosts(input) : [];
  const note = `dnf takes the proxy from its variables alone, because subscription-manager would drop an exception for ${host} from redhat.repo`;
  return host ? [note] : [];
}

// Some readers of rhsm.conf refuse a key that appears twice, so these are set in place.
function rhsmResources({ facts, full }: WriterInput): Resource[] {
  const server = parseProxyUrl(full.https ?? full.http ?? '');
  if (!server || !facts.rhsmHosts || facts.rivals.some(({ place }) => place.startsWith(RHSM_CONFIG))) return [];
  // redhat.repo then inherits the encoded login of dnf.conf.
  if (Object.values(server.login ?? {}).some((value) => GARBLED_IN_INI.test(value))) return [];
  const shared = { path: RHSM_CONFIG, sensitive, provides };
  return [
    block({ ...shared, marker: MARKER, content: '# provision sets the proxy keys of [server].' }),
    ...Object.entries(formats.rhsmSettings(server, full.noProxy)).map(([key, value]) =>
      line({ ...shared, regexp: `^${key}\\s*[=:]`, line: `${key} = ${value}`.trimEnd(), insertAfter: '^\\[server\\]' }),
    ),
  ];
}

function hidesLogin({ proxy }: WriterInput): boolean {
  return secretsOf(proxy).length > 0 && !proxy.exposed.includes('dnf');
}

function excludedRhsmHosts({ facts, proxy }: WriterInput): string[] {
  return (facts.rhsmHosts ?? []).filter((host) => isExcluded(proxy, host));
}
