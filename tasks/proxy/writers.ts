// The files that carry the proxy to each consumer.
import {
  type Action,
  block,
  familyOf,
  file,
  isAddress,
  isHostName,
  NETWORK_ACCESS,
  type Resource,
  reloadSystemd,
  restart,
  shellScript,
  unique,
} from '../../lib/task-api.ts';
import type { Consumer } from './consumers.ts';
import { dnfResources } from './dnf.ts';
import * as formats from './formats.ts';
import { type ProxyValues, secretsOf, valuesOf } from './settings.ts';
import { isExcluded, MARKER, provides, sensitive, type WriterInput } from './writer.ts';

export const SUDOERS_FILE = '/etc/sudoers.d/provision-proxy';

export const WRITERS: Partial<Record<Consumer, (input: WriterInput) => Resource[]>> = {
  systemd: ({ visibleTo, facts }) => [
    file({
      path: '/etc/systemd/system.conf.d/provision-proxy.conf',
      content: formats.managerDropIn(visibleTo('systemd'), facts.systemdVersion),
      notify: [reloadSystemd],
    }),
  ],
  shell: ({ visibleTo, guardsLogin }) => [
    file({ path: '/etc/profile.d/provision-proxy.sh', content: formats.shellProfile(visibleTo('shell'), guardsLogin) }),
  ],
  environment: ({ visibleTo }) => [
    block({
      path: '/etc/environment',
      marker: MARKER,
      content: formats.pamEnvironment(visibleTo('environment')),
      sensitive,
    }),
  ],
  sudo: ({ facts, proxy }) =>
    facts.sudo
      ? [file({ path: SUDOERS_FILE, content: formats.sudoers(proxy.exposed.includes('sudo')), mode: 0o440 })]
      : [],
  apt: aptResources,
  dnf: dnfResources,
  zypper: zypperResources,
};

// Drop-ins are written for units that are not installed yet, so that their first start already has the proxy.
export function unitResources(units: string[], values: ProxyValues): Resource[] {
  const dropInOf = (unit: string): string => `/etc/systemd/system/${unit}.service.d/provision-proxy.conf`;
  const restartOf = (unit: string): Action =>
    restart(unit, shellScript('tasks/proxy/shell/read-back.sh', unit, dropInOf(unit), formats.ENVIRONMENT_FILE));
  return [
    file({
      path: formats.ENVIRONMENT_FILE,
      content: formats.environmentFile(values),
      mode: 0o600,
      provides: [NETWORK_ACCESS],
      notify: units.map(restartOf),
    }),
    ...units.map((unit) =>
      file({ path: dropInOf(unit), content: formats.UNIT_DROP_IN, notify: [reloadSystemd, restartOf(unit)] }),
    ),
  ];
}

// apt knows exceptions only by host, so domains and ranges are matched against the node's sources here.
function aptResources({ facts, proxy, full }: WriterInput): Resource[] {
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

export function zypperResources({ facts, proxy, secret }: WriterInput): Resource[] {
  if (!facts.zypper) return [];
  const { login } = proxy.servers.https ?? proxy.servers.http ?? {};
  const shared = { marker: MARKER, provides };
  // Without libproxy zypper knows no range, and with it ".corp.test" does not cover corp.test. "*" counts only alone.
  const direct = proxy.noProxy.includes('*') ? [] : (facts.zypperHosts ?? []).filter((host) => isExcluded(proxy, host));
  const sysconfig = formats.sysconfigProxy({ ...valuesOf(proxy), noProxy: unique([...proxy.noProxy, ...direct]) });
  const settings = block({ ...shared, path: '/etc/sysconfig/proxy', content: sysconfig, sensitive });
  if (!login) return [settings];
  const content = formats.curlrcLogin({ username: login.username, password: secret(login.password) });
  const curlrc = block({ ...shared, path: '/root/.curlrc', content, mode: 0o600, enforcesMode: true, sensitive: true });
  return [settings, curlrc];
}
