// `provision check --preflight`: whether the machines can carry a cluster. It is no task, since it describes nothing.
import {
  allProbes,
  type Finding,
  type Inventory,
  mapProbe,
  type Node,
  type Probe,
  skipped,
} from '../../lib/task-api.ts';
import { judgeAddress, mtuFindings } from './addresses.ts';
import { judgeMemory, judgeProcessors, judgeSwap } from './capacity.ts';
import { checkClocks } from './clock.ts';
import { checkDisks } from './disks.ts';
import { checkEtcd } from './etcd.ts';
import { identityFindings } from './identity.ts';
import { checkModules, judgeCgroups, judgeForwarding } from './kernel.ts';
import { linkFindings } from './links.ts';
import { type Machine, readMachine } from './machine.ts';
import { fullSizeLinks, ipipLinks } from './paths.ts';
import { judgeFreePorts, portLinks } from './ports.ts';
import { checkRepositories } from './repositories.ts';
import type { Port } from './sockets.ts';
import {
  type Ask,
  etcdMembers,
  isControlPlane,
  type NodeFinding,
  namesOf,
  runsKubelet,
  type Survey,
} from './survey.ts';
import { tryLinks } from './try-links.ts';
import { checkVips } from './vips.ts';

export type { Ask } from './survey.ts';

/** What the network plugin needs between the nodes. */
export type PluginPort = Port | 'ipip';

export async function preflight(
  inventory: Inventory,
  hosts: Node[],
  pluginPorts: PluginPort[],
  ask: Ask,
): Promise<NodeFinding[]> {
  const machines = await ask(inventory.nodes, readMachine, 'Read the machines');
  const selected = new Set(hosts.filter((node) => machines.has(node)));
  const survey = { inventory, machines, selected };
  // First, while what was read about sockets and members is fresh. A repository may take minutes.
  const network = await checkNetwork(survey, pluginPorts, ask);
  const members = new Set(etcdMembers(inventory));
  const own = await ask(
    [...selected],
    (node) => ownChecks(node, machines.get(node) as Machine, members.has(node), inventory),
    'Check the machines',
  );
  return [
    ...gapsOf(survey, pluginPorts),
    ...identityFindings(survey),
    ...[...own].flatMap(([node, findings]) => findings.map((finding) => ({ node, finding }))),
    ...(await checkClocks(survey, ask)),
    ...mtuFindings(survey),
    ...network,
    ...(await checkEtcd(survey, ask)),
  ];
}

function ownChecks(node: Node, machine: Machine, isEtcdMember: boolean, inventory: Inventory): Probe<Finding[]> {
  const { cluster, settings } = inventory;
  const hasKubelet = runsKubelet(node);
  const judged = [
    judgeAddress(node, machine, cluster),
    ...(isControlPlane(node) ? [judgeProcessors(machine)] : []),
    ...(hasKubelet ? [judgeMemory(node, machine), judgeSwap(machine), judgeCgroups(machine)] : []),
    ...(hasKubelet ? judgeForwarding(node, machine, cluster) : []),
    ...(hasKubelet || isEtcdMember ? [judgeFreePorts(node, machine, isEtcdMember, inventory)] : []),
  ];
  const probes = [
    ...(hasKubelet ? [checkModules, checkDisks(['kubelet', 'images'])] : []),
    ...(isEtcdMember ? [checkDisks(['etcd'])] : []),
    checkRepositories(Boolean(settings.get('proxy') || settings.get('ca-cert'))),
  ];
  return mapProbe(allProbes(probes), (found) => [...judged, ...found.flat()]);
}

async function checkNetwork(survey: Survey, pluginPorts: PluginPort[], ask: Ask): Promise<NodeFinding[]> {
  const vips = await checkVips(survey, ask);
  const ports = pluginPorts.filter((port) => port !== 'ipip');
  const links = [
    ...portLinks(survey, ports),
    ...(pluginPorts.includes('ipip') ? ipipLinks(survey) : []),
    ...fullSizeLinks(survey),
    ...vips.links,
  ].filter(({ from, to }) => survey.selected.has(from) || survey.selected.has(to));
  return [...linkFindings(await tryLinks(links, survey, ask)), ...vips.findings];
}

/** What no check will speak of. */
function gapsOf({ inventory, machines, selected }: Survey, pluginPorts: PluginPort[]): NodeFinding[] {
  const unread = inventory.nodes.filter((node) => !machines.has(node));
  const gaps: [Finding, (node: Node) => boolean][] = [
    [skipped('other nodes', `nothing was compared or tried with ${namesOf(unread)}`), () => unread.length > 0],
    [skipped('roles', 'the node has none, so only what all nodes need is checked'), ({ roles }) => roles.length === 0],
    [
      skipped("the network plugin's ports", 'name them with --ports'),
      (node) => pluginPorts.length === 0 && runsKubelet(node),
    ],
  ];
  return gaps.flatMap(([finding, applies]) => [...selected].filter(applies).map((node) => ({ node, finding })));
}
