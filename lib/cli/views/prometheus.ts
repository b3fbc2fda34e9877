// `status` in Prometheus' text format.
import { uniqueBy } from '../../collections.ts';
import type { ClusterStatus } from '../../project/status.ts';

type Sample = [labels: Record<string, string | number | undefined>, value: number | boolean];

/** `cluster` labels every sample, so that one collector can take the files of several clusters. */
export function prometheusText(status: ClusterStatus, cluster?: string): string {
  const lines = gaugesOf(status).flatMap(([name, help, samples]) => {
    const series = samples.map(([labels, value]) => [`provision_${name}${labelText({ cluster, ...labels })}`, +value]);
    // A collector drops a whole file for one repeated series.
    const distinct = uniqueBy(series, ([key]) => String(key)).map((sample) => sample.join(' '));
    const head = [`# HELP provision_${name} ${help}`, `# TYPE provision_${name} gauge`];
    return distinct.length > 0 ? [...head, ...distinct] : [];
  });
  return `${lines.join('\n')}\n`;
}

function gaugesOf(status: ClusterStatus): [name: string, help: string, samples: Sample[]][] {
  const { vips, backends, maintenance, drained, pending, certificates, clusterCertificates, reboots, nodes } = status;
  const reached = nodes.filter(({ error }) => !error).map(({ name }) => name);
  const perNode = (valueOf: (node: string) => number | boolean, names = reached): Sample[] =>
    names.map((node) => [{ node }, valueOf(node)]);
  const files = clusterCertificates.filter(({ path }) => path);
  return [
    ['healthy', 'Whether status found no problem.', [[{}, status.ok]]],
    ['warnings', 'How many warnings status has.', [[{}, status.warnings.length]]],
    ['node_up', 'Whether the node could be read.', nodes.map(({ name, error }) => [{ node: name }, !error])],
    ['node_drained', 'Whether the node is out of load balancing.', perNode((node) => drained.includes(node))],
    [
      'node_pending_restarts',
      'How many restarts and reloads the node is waiting for.',
      perNode((node) => pending.filter((one) => one.nodes.includes(node)).length),
    ],
    [
      'node_reboot_required',
      'Whether an update waits for a reboot. Absent for a node that cannot tell.',
      perNode(
        (node) => reboots.required.includes(node),
        reached.filter((node) => !reboots.unknown.some((one) => one.nodes.includes(node))),
      ),
    ],
    ['vip_holders', 'How many nodes hold the VIP.', vips.map(({ ip, holders }) => [{ vip: ip }, holders.length])],
    [
      'vip_standbys',
      'How many nodes could take it over.',
      vips.map(({ ip, standbys }) => [{ vip: ip }, standbys.length]),
    ],
    [
      'vip_held',
      'Whether the node holds the VIP.',
      vips.flatMap(({ ip, holders, standbys }) =>
        [...holders, ...standbys].map((node): Sample => [{ vip: ip, node }, holders.includes(node)]),
      ),
    ],
    [
      'backend_servers',
      'How many servers of the backend are in the state.',
      backends.flatMap((backend) =>
        (['up', 'down', 'drained'] as const).map(
          (state): Sample => [{ backend: backend.name, state }, backend[state].length],
        ),
      ),
    ],
    [
      'maintenance',
      'Whether maintenance is on at the balancer.',
      perNode((node) => maintenance.on.includes(node), [...maintenance.on, ...maintenance.off]),
    ],
    [
      'certificate_expiry_timestamp_seconds',
      'The start of the day on which the first installed certificate with this subject expires.',
      certificates.flatMap(({ subject, expires, nodes: names }) =>
        names.map((node): Sample => [{ node, subject }, secondsOf(expires)]),
      ),
    ],
    [
      'cluster_certificate_expiry_timestamp_seconds',
      "When the cluster's certificate in this file expires.",
      files.map(({ node, path, expiresAt }) => [{ node, path }, secondsOf(expiresAt)]),
    ],
    [
      'cluster_certificate_outdated',
      'Whether a running program uses another certificate than the one in this file.',
      files.map(({ node, path, served, staleIn }) => [{ node, path }, served?.matchesFile === false || !!staleIn]),
    ],
    [
      'served_certificate_expiry_timestamp_seconds',
      'When the certificate that this port shows expires.',
      clusterCertificates.flatMap(({ node, port, served }): Sample[] =>
        served ? [[{ node, port }, secondsOf(served.expiresAt)]] : [],
      ),
    ],
  ];
}

function secondsOf(time: string): number {
  return Date.parse(time) / 1000;
}

function labelText(labels: Sample[0]): string {
  const pairs = Object.entries(labels).flatMap(([name, value]) =>
    value === undefined
      ? []
      : `${name}="${String(value)
          .replaceAll(/["\\]/g, '\\$&')
          .replaceAll(/\p{Cc}/gu, ' ')}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
