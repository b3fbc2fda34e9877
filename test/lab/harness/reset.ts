import { powerOffAndWipe, powerOn } from './machine/power.ts';
import { isUntouched, markUntouched } from './machine/untouched.ts';
import { flushNeighbours, resetControllerAddresses, restoreLink } from './network/network.ts';
import { inParallel } from './support.ts';
import { GATEWAY, kubernetesRole, NODES, SPARES } from './topology.ts';

/** Makes the named nodes bare and boots them. Without names: the seven nodes, the network, and the spares off. */
export async function reset(names?: string[], { withPackages = false } = {}) {
  if (names?.includes(GATEWAY.name)) throw new Error('Only nodes can be reset. Power the gateway off and on instead.');
  // A balancer may need another image.
  const chosen = names ?? namesOf(NODES.filter((node) => !kubernetesRole(node) || !isUntouched(node.name)));
  await inParallel(chosen, (name) => powerOffAndWipe(name, withPackages));
  if (!names) {
    await inParallel(namesOf(SPARES), (name) => powerOffAndWipe(name));
    await resetControllerAddresses();
    await powerOn(GATEWAY.name);
    await restoreLink(GATEWAY.name);
  }
  await flushNeighbours();
  await inParallel(chosen, powerOn);
  chosen.forEach(markUntouched);
}

function namesOf(nodes: { name: string }[]) {
  return nodes.map(({ name }) => name);
}
