// The files that carry the proxy to each consumer.
import {
  type Action,
  block,
  familyOf,
  file,
  isAddress,
  isHostName,
  NETWORK_ACCESS,
  type NodeContext,
  reloadSystemd,
  type Resource,
  restart,
  shellScript,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import type { Consumer, PublicConsumer } from './consumers.ts';
import { bypassOf, CURL, GO } from './dialects.ts';
import type { ProxyFacts } from './facts.ts';
import * as formats from './formats.ts';
import { type Proxy, type ProxyValues, secretsOf, valuesOf } from './settings.ts';

/** What the writer of one consumer's settings goes by. */
export interface WriterInput {
  proxy: Proxy;
  facts: ProxyFacts;
  /** With the login. */
  full: ProxyValues;
  /** With the login only if the inventory exposes it to that consumer. */
  visibleTo: (consumer: PublicConsumer) => ProxyValues;
  secret: NodeContext<Proxy>['secret'];
}

export const SUDOERS_FILE = '/etc/sudoers.d/provision-proxy';
/** Names provision's block in files that belong to others. */
const MARKER = 'proxy';
/** A block's diff shows the lines around it, which may hold other people's secrets. */
const sensitive = ['(?<=(?:[Pp]ass|PASS|[Tt]oken|TOKEN|[Ss]ecret|SECRET|KEY|_key)\\w{0,20}[ \\t]?=).+'];
const provides = [NETWORK_ACCESS];

export const WRITERS: Partial<Record<Consumer, (input: WriterInput) => Resource[]>> = {
  systemd: ({ visibleTo, facts }) => [
    file({
      path: '/etc/systemd/system.conf.d/provision-proxy.conf',
      content: formats.managerDropIn(visibleTo('systemd'), facts.systemdVersion),
      notify: [reloadSystemd],
    }),
  ],
  shell: ({ visibleTo }) => [
    file({ path: '/etc/profile.d/provision-proxy.sh', content: formats.shellProfile(visibleTo('shell')) }),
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

function dnfResources({ facts, proxy, visibleTo }: WriterInput): Resource[] {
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
