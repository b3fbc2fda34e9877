import { type Cluster, type Finding, failed, groupBy, inCidr, type Node, passed, skipped } from '../../lib/task-api.ts';
import { type Machine, whyNoInterface } from './machine.ts';
import { type NodeFinding, namesOf, runsKubelet, type Survey } from './survey.ts';

export function judgeAddress(node: Node, machine: Machine, { podCIDRs, serviceCIDRs }: Cluster): Finding {
  const check = 'address';
  if (machine.interfaces.length === 0) return skipped(check, whyNoInterface(machine));
  if (!machine.own) {
    const remedy =
      'Set "address" to one of the node\'s own, other than on loopback. SSH may go to another, with ssh.host.';
    return failed(check, `no interface has ${node.address}`, remedy);
  }
  // A member has addresses of both ranges by right.
  const own = machine.addresses.filter(({ address }) => !machine.isMember || address === node.address);
  for (const [key, ranges] of Object.entries({ podCIDRs, serviceCIDRs })) {
    for (const range of ranges) {
      const [start = ''] = range.split('/');
      const clash = own.find(({ address, prefix }) => inCidr(address, range) || inCidr(start, `${address}/${prefix}`));
      if (!clash) continue;
      const remedy = `Choose a range for cluster.${key} that no network of the nodes uses.`;
      return failed(check, `the network of ${clash.interface} overlaps ${range}`, remedy);
    }
  }
  const hasRanges = podCIDRs.length + serviceCIDRs.length > 0;
  return passed(check, `the node has it${hasRanges ? ', outside the ranges of pods and services' : ''}`);
}

/** A network plugin takes the MTU of its pods from the node's, so the nodes that run pods must agree. */
export function mtuFindings({ machines, selected }: Survey): NodeFinding[] {
  const check = 'MTU';
  const all = [...machines].filter(([node]) => runsKubelet(node));
  const known = all.filter(([, { own }]) => own);
  const groups = [...groupBy(known, ([, { own }]) => own?.mtu)].toSorted(([, a], [, b]) => b.length - a.length);
  const [usual, most = []] = groups[0] ?? [];
  const others = namesOf(most.map(([node]) => node));
  const judge = (machine: Machine): Finding => {
    if (!machine.own) return skipped(check, whyNoInterface(machine));
    const { name, mtu } = machine.own;
    if (mtu === usual) return passed(check, String(mtu));
    const remedy = "Give all nodes one MTU, or set the network plugin's MTU by the smallest.";
    return failed(check, `${name} has ${mtu}, against ${usual} on ${others}`, remedy);
  };
  return all.filter(([node]) => selected.has(node)).map(([node, machine]) => ({ node, finding: judge(machine) }));
}
