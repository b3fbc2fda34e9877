import {
  type Action,
  block,
  type Description,
  file,
  isAddress,
  isHostName,
  familyOf,
  NETWORK_ACCESS,
  type NodeContext,
  type Resource,
  reloadSystemd,
  restart,
  shellScript,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import { type Consumer, PUBLIC_CONSUMERS, type PublicConsumer, unitsOf } from './consumers.ts';
import { bypassOf, CURL } from './dialects.ts';
import * as formats from './formats.ts';
import { type Proxy, type ProxyValues, secretsOf, valuesOf } from './settings.ts';
import { proxySurvey, type Survey } from './survey.ts';
import { trial } from './trial.ts';

const SUDOERS_FILE = '/etc/sudoers.d/provision-proxy';
const PAM_LINE_LIMIT = 1023;
const MARKER = 'proxy';
const provides = [NETWORK_ACCESS];

interface Situation {
  proxy: Proxy;
  survey: Survey;
  /** With the login. */
  full: ProxyValues;
  /** With the login only if the inventory exposes it to that consumer. */
  visibleTo: (consumer: PublicConsumer) => ProxyValues;
  secret: NodeContext<Proxy>['secret'];
}

export function describeProxy(context: NodeContext<Proxy>): Description {
  const { settings: proxy, node, secret } = context;
  const consumers = proxy.consumersOf(node);
  if (consumers.size === 0) return { resources: [] };
  const survey = context.fact(proxySurvey);
  const full = valuesOf(proxy, secret);
  const situation: Situation = {
    proxy,
    survey,
    full,
    secret,
    visibleTo: (consumer) => (proxy.exposed.includes(consumer) ? full : valuesOf(proxy)),
  };

  const warnings = survey.rivals
    .filter(({ consumer }) => consumers.has(consumer))
    .map(
      ({ consumer, place }) =>
        `${place} sets a proxy too. Delete that setting, or leave it in charge with proxy.consumers.${consumer}: false`,
    );
  if (consumers.has('environment') && isTooLongForPam(situation.visibleTo('environment'))) {
    consumers.delete('environment');
    warnings.push(
      `/etc/environment gets no proxy: PAM would cut a line at ${PAM_LINE_LIMIT} characters. Shorten proxy.noProxy with ranges and domains, or set proxy.consumers.environment: false`,
    );
  }
  const written = new Map([...consumers].map((consumer) => [consumer, WRITERS[consumer]?.(situation) ?? []]));
  const withoutLogin = PUBLIC_CONSUMERS.filter(
    (name) => secretsOf(proxy).length > 0 && written.get(name)?.length && !proxy.exposed.includes(name),
  );
  return {
    resources: [...unitResources(unitsOf(consumers), full), ...[...written.values()].flat()],
    validations: [
      {
        name: 'visudo -c',
        script: `! command -v visudo >/dev/null || visudo -cf "$(staged ${SUDOERS_FILE})"`,
        paths: [SUDOERS_FILE],
        remedy: "This node's sudo refuses the setting: set proxy.consumers.sudo to false.",
      },
      trial(proxy.testUrls, [formats.ENVIRONMENT_FILE]),
    ],
    warnings,
    notes:
      withoutLogin.length === 0
        ? []
        : [
            `these get the proxy without its login, because every user can read their settings: ${withoutLogin.join(', ')}. List them under proxy.exposeCredentials to opt in`,
          ],
  };
}

// Drop-ins are written for units that are not installed yet, so that their first start already has the proxy.
function unitResources(units: string[], values: ProxyValues): Resource[] {
  const dropInOf = (unit: string): string => `/etc/systemd/system/${unit}.service.d/provision-proxy.conf`;
  const restartOf = (unit: string): Action =>
    restart(unit, shellScript('tasks/proxy/shell/read-back.sh', unit, dropInOf(unit), formats.ENVIRONMENT_FILE));
  return [
    file({
      path: formats.ENVIRONMENT_FILE,
      content: formats.environmentFile(values),
      mode: 0o600,
      provides,
      notify: units.map(restartOf),
    }),
    ...units.map((unit) =>
      file({ path: dropInOf(unit), content: formats.unitDropIn(), notify: [reloadSystemd, restartOf(unit)] }),
    ),
  ];
}

const WRITERS: Partial<Record<Consumer, (situation: Situation) => Resource[]>> = {
  systemd: ({ visibleTo }) => [
    file({
      path: '/etc/systemd/system.conf.d/provision-proxy.conf',
      content: formats.managerDropIn(visibleTo('systemd')),
      notify: [reloadSystemd],
    }),
  ],
  shell: ({ visibleTo }) => [
    file({ path: '/etc/profile.d/provision-proxy.sh', content: formats.shellProfile(visibleTo('shell')) }),
  ],
  environment: ({ visibleTo }) => [
    block({ path: '/etc/environment', marker: MARKER, content: formats.pamEnvironment(visibleTo('environment')) }),
  ],
  sudo: ({ survey, proxy }) =>
    survey.sudo
      ? [file({ path: SUDOERS_FILE, content: formats.sudoers(proxy.exposed.includes('sudo')), mode: 0o440 })]
      : [],
  apt: aptResources,
  dnf: dnfResources,
  zypper: zypperResources,
};

// apt knows exceptions only by host, so domains and ranges are matched against the node's sources here.
function aptResources({ survey, proxy, full }: Situation): Resource[] {
  if (!survey.apt) return [];
  const named = proxy.noProxy.filter((entry) => isHostName(entry) || isAddress(entry));
  const direct = unique([...named, ...survey.aptHosts.filter((host) => isExcluded(proxy, host))]).filter(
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

function dnfResources({ survey, proxy, visibleTo }: Situation): Resource[] {
  if (!survey.dnfFile) return [];
  const direct = uniqueBy(survey.dnfRepositories, ({ file: path, id }) => `${path} ${id}`).filter(({ host }) =>
    isExcluded(proxy, host),
  );
  return [
    block({
      path: survey.dnfFile,
      marker: MARKER,
      section: 'main',
      content: formats.dnfSetting(visibleTo('dnf')),
      provides,
    }),
    ...direct.map(({ file: path, id }) =>
      block({ path, marker: `${MARKER} ${id}`, section: id, content: 'proxy=_none_', provides }),
    ),
  ];
}

function zypperResources({ survey, proxy, secret }: Situation): Resource[] {
  if (!survey.zypper) return [];
  const { login } = proxy.servers.https ?? proxy.servers.http ?? {};
  const curlrc = login && formats.curlrcLogin({ username: login.username, password: secret(login.password) });
  return [
    block({ path: '/etc/sysconfig/proxy', marker: MARKER, content: formats.sysconfigProxy(valuesOf(proxy)), provides }),
    ...(curlrc
      ? [block({ path: '/root/.curlrc', marker: MARKER, content: curlrc, mode: 0o600, sensitive: true, provides })]
      : []),
  ];
}

function isExcluded({ noProxy }: Proxy, host: string): boolean {
  return bypassOf(CURL, noProxy, { host, port: 0 }) !== undefined;
}

function isTooLongForPam(values: ProxyValues): boolean {
  return formats
    .pamEnvironment(values)
    .split('\n')
    .some((line) => line.length >= PAM_LINE_LIMIT);
}
