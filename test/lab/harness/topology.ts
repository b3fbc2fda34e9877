export type Role = 'balancer' | 'control-plane' | 'worker';

export interface LabNode {
  name: string;
  address: string;
  address6: string;
  roles: Role[];
}

export const CONTROLLER = at(1, 'controller');
export const GATEWAY = at(2, 'gateway');

export const NODES = [
  at(11, 'lb-1', 'balancer'),
  at(12, 'lb-2', 'balancer'),
  at(13, 'cp-1', 'control-plane'),
  at(14, 'cp-2', 'control-plane'),
  at(15, 'cp-3', 'control-plane'),
  at(16, 'w-1', 'worker'),
  at(17, 'w-2', 'worker'),
];
export const SPARES = [at(18, 'lb-3', 'balancer'), at(19, 'w-3', 'worker')];
export const MACHINES = [GATEWAY, ...NODES, ...SPARES];
/** For benchmarks: machines with only sshd, on every number that is still free. */
export const FLEET = Array.from({ length: 254 }, (_, index) => index + 1)
  .filter((number) => (number > 2 && number < 11) || (number > 19 && number !== 250 && number !== 251))
  .map((number, index) => at(number, `w-${index + 4}`));

export const REGISTRY_IMAGE = 'registry.corp.test/lab/tiny:1';

export function findMachine(name: string) {
  const machine = [...MACHINES, ...FLEET].find((candidate) => candidate.name === name);
  if (!machine) throw new Error(`The lab has no "${name}". It has ${MACHINES.map((each) => each.name).join(', ')}.`);
  return machine;
}

export function kubernetesRole({ roles }: LabNode) {
  return roles.find((role) => role !== 'balancer');
}

function at(number: number, name: string, ...roles: Role[]): LabNode {
  return { name, address: `192.0.2.${number}`, address6: `2001:db8::${number}`, roles };
}
