// The chores that `status` shows to be due: renewing the cluster's own certificates, and reboots.
import {
  type ClusterCertificate,
  type Found,
  judgeClusterCertificates,
  readClusterCertificates,
} from '../../tasks/cluster-certificates/index.ts';
import { onNodes } from '../collections.ts';
import type { Problem } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { boundedRebootQuestion } from '../playbook/modules/reboot-required.ts';
import { allProbes, known, mapProbe, type Probe } from '../remote/probe.ts';

// Asking dnf takes a second, and etcd logs each handshake that brings no certificate.
const FRESH_MS = 60_000;

export interface Upkeep {
  clusterCertificates: ClusterCertificate[];
  reboots: { required: string[]; unknown: { reason: string; nodes: string[] }[] };
}

type NodeUpkeep = [certificates: Found[], reboot: boolean | string];

/** Gives the question for a node. Asked again within a minute, it repeats the node's answer. */
export function upkeepReader(now = (): number => performance.now()): (node: Node) => Probe<NodeUpkeep> {
  const answers = new Map<Node, { at: number; value: NodeUpkeep }>();
  return (node) => {
    const last = answers.get(node);
    if (last && now() - last.at < FRESH_MS) return known(last.value);
    return mapProbe(allProbes([readClusterCertificates(node), boundedRebootQuestion]), (value) => {
      answers.set(node, { at: now(), value });
      return value;
    });
  };
}

export function judgeUpkeep(
  answers: { name: string; value: NodeUpkeep }[],
): Upkeep & { problems: Problem[]; warnings: string[] } {
  const found = new Map(answers.map(({ name, value: [own] }) => [name, own]));
  const { certificates, problems, warnings } = judgeClusterCertificates(found);
  const reboots = {
    required: answers.flatMap(({ name, value: [, reboot] }) => (reboot === true ? name : [])),
    unknown: onNodes(
      answers.flatMap(({ name, value: [, reason] }) => (typeof reason === 'string' ? { name, value: { reason } } : [])),
    ),
  };
  return { clusterCertificates: certificates, reboots, problems, warnings };
}
