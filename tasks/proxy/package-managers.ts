import {
  block,
  familyOf,
  file,
  isAddress,
  isHostName,
  NETWORK_ACCESS,
  type Resource,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import { bypassOf, CURL, GO } from './dialects.ts';
import * as formats from './formats.ts';
import { type Proxy, secretsOf, valuesOf } from './settings.ts';
import { MARKER, NEIGHBOURS_SECRETS as sensitive, type WriterInput } from './writer.ts';

const provides = [NETWORK_ACCESS];

// apt knows exceptions only by host, so domains and ranges are matched against the node's sources here.
export function aptResources({ facts, proxy, full }: WriterInput): Resource[] {
  if (!facts.apt) return [];
  const named = proxy.noProxy.filter((entry) => isHostName(entry) || isAddress(entry));
  const direct = unique([...named, ...facts.aptHosts.filter((host) => isExcluded(proxy, host))]).filter(
    (host) => familyOf(host) === 4,
  );
  const mode = secretsOf(proxy).length > 0 ? 0o600 : 0o644;
  return [
    file({
      path: '/etc/apt/apt.conf.d/90provision-proxy',
      content: formats.aptConfiguration(full, direct.toSorted()),
      mode,
      provides,
    }),
  ];
}

/** apt separates the parts of a setting's name by colons, so it has no way to name an IPv6 address. */
export function aptWarnings({ facts, proxy }: WriterInput): string[] {
  return facts.aptHosts
    .filter((host) => familyOf(host) === 6 && isExcluded(proxy, host))
    .map((host) => `apt's settings cannot exempt ${host} from the proxy. Give that repository a host name`);
}

export function dnfResources({ facts, proxy, visibleTo }: WriterInput): Resource[] {
  if (!facts.dnfFile) return [];
  const direct = uniqueBy(facts.dnfRepositories, ({ file: path, id }) => `${path} ${id}`).filter(({ host }) =>
    isExcluded(proxy, host),
  );
  return [
    block({
      path: facts.dnfFile,
      marker: MARKER,
      section: 'main',
      content: formats.dnfSetting(visibleTo('dnf')),
      sensitive,
      provides,
    }),
    ...direct.map(({ file: path, id }) =>
      block({ path, marker: `${MARKER} ${id}`, section: id, content: 'proxy=_none_', sensitive, provides }),
    ),
  ];
}

export function zypperResources({ facts, proxy, secret }: WriterInput): Resource[] {
  if (!facts.zypper) return [];
  const { login } = proxy.servers.https ?? proxy.servers.http ?? {};
  const shared = { marker: MARKER, provides };
  const sysconfig = formats.sysconfigProxy(valuesOf(proxy));
  const settings = block({ ...shared, path: '/etc/sysconfig/proxy', content: sysconfig, sensitive });
  if (!login) return [settings];
  const content = formats.curlrcLogin({ username: login.username, password: secret(login.password) });
  const curlrc = block({ ...shared, path: '/root/.curlrc', content, mode: 0o600, enforcesMode: true, sensitive: true });
  return [settings, curlrc];
}

function isExcluded({ noProxy }: Proxy, host: string): boolean {
  return [CURL, GO].some((dialect) => bypassOf(dialect, noProxy, { host, port: 0 }) !== undefined);
}
