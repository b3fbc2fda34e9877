/** The consumers that are systemd units, and the units of each. */
export const UNITS_OF = {
  containerd: ['containerd'],
  crio: ['crio'],
  docker: ['docker'],
  kubelet: ['kubelet'],
  etcd: ['etcd'],
  k3s: ['k3s', 'k3s-agent'],
  rke2: ['rke2-server', 'rke2-agent'],
  k0s: ['k0scontroller', 'k0sworker'],
} as const;

type UnitConsumer = keyof typeof UNITS_OF;
export const UNIT_CONSUMERS = Object.keys(UNITS_OF) as UnitConsumer[];

/** Their settings can be read by every user, so they get the login only on request. */
export const PUBLIC_CONSUMERS = ['systemd', 'shell', 'environment', 'sudo', 'dnf'] as const;
export type PublicConsumer = (typeof PUBLIC_CONSUMERS)[number];

export const CONSUMERS = [...UNIT_CONSUMERS, ...PUBLIC_CONSUMERS, 'apt', 'zypper'] as const;
export type Consumer = (typeof CONSUMERS)[number];

/** What `scope: runtime` leaves on: whatever pulls images. k3s, RKE2 and k0s start their own containerd. */
export const RUNTIME_CONSUMERS: Consumer[] = ['containerd', 'crio', 'docker', 'k3s', 'rke2', 'k0s'];

export function unitsOf(consumers: Iterable<Consumer>): string[] {
  const wanted = new Set(consumers);
  return UNIT_CONSUMERS.filter((name) => wanted.has(name)).flatMap((name) => UNITS_OF[name]);
}
