import { imageOf, powerOffAndWipe, powerOn } from './machine/power.ts';
import { isUntouched, markUntouched } from './machine/untouched.ts';
import { flushNeighbours, resetControllerAddresses, restoreLink } from './network/network.ts';
import { inParallel } from './support.ts';
import { findMachine, GATEWAY, kubernetesRole, NODES, SPARES } from './topology.ts';

interface Options {
  /** Balancers have HAProxy, Keepalived and socat installed, but not enabled. */
  withPackages?: boolean;
  /** Folders in place of the usual image, uppermost first. */
  layers?: string[];
}

/** Makes the named nodes bare and boots them. Without names: the seven nodes, the network, and the spares off. */
export async function reset(names?: string[], { withPackages = false, layers }: Options = {}) {
  if (names?.includes(GATEWAY.name)) throw new Error('Only nodes can be reset. Power the gateway off and on instead.');
  // A balancer may need another image.
  const chosen = names ?? namesOf(NODES.filter((node) => !kubernetesRole(node) || !isUntouched(node.name)));
  const usual = (name: string) => (withPackages && !kubernetesRole(findMachine(name)) ? [imageOf('balancer')] : []);
  await inParallel(chosen, (name) => powerOffAndWipe(name, layers ?? usual(name)));
  if (!names) {
    await inParallel(namesOf(SPARES), (name) => powerOffAndWipe(name));
    await resetControllerAddresses();
    await powerOn(GATEWAY.name);
    await restoreLink(GATEWAY.name);
  }
  await flushNeighbours();
  await inParallel(chosen, powerOn);
  if (!layers) chosen.forEach(markUntouched);
}

function namesOf(nodes: { name: string }[]) {
  return nodes.map(({ name }) => name);
}
