// What tells one node from another. Machines that were cloned from one image often share it.
import { type Finding, failed, groupBy, passed, skipped } from '../../lib/task-api.ts';
import { type Machine, whyNoInterface } from './machine.ts';
import { type NodeFinding, namesOf, type Survey } from './survey.ts';

interface Identity {
  check: string;
  of(machine: Machine): string | undefined;
  whyUnknown(machine: Machine): string;
  remedy: string;
  /** What is wrong with a value even if no other node has it. */
  judge?(value: string): Finding | undefined;
}

const RENAME = 'with `hostnamectl set-hostname NAME`, before it joins the cluster.';
const LABEL = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;

const IDENTITIES: Identity[] = [
  {
    check: 'host name',
    // The kubelet registers its name in lower case.
    of: ({ values }) => values.first('hostname')?.toLowerCase(),
    whyUnknown: () => 'the node has none',
    remedy: `Give each node a name of its own ${RENAME}`,
    judge(name) {
      // It is also the value of a label.
      if (name.length <= 63 && name.split('.').every((label) => LABEL.test(label)) && !/^localhost(\.|$)/.test(name))
        return undefined;
      const remedy = `Set one of up to 63 letters, digits, hyphens and dots ${RENAME}`;
      return failed('host name', `"${name}" cannot be the name of a Node`, remedy);
    },
  },
  {
    check: 'machine id',
    of: ({ values }) => values.first('machine-id'),
    whyUnknown: () => '/etc/machine-id is missing or empty',
    remedy:
      'On all but one, delete /etc/machine-id and /var/lib/dbus/machine-id, run `systemd-machine-id-setup`, and reboot.',
  },
  {
    check: 'product UUID',
    of: ({ values }) => values.first('product-uuid')?.toLowerCase(),
    whyUnknown: () => 'the firmware gives none',
    remedy: "Give each machine a UUID of its own in the hypervisor's or the firmware's settings.",
  },
  {
    check: 'MAC address',
    of: ({ own }) => own?.mac,
    whyUnknown: (machine) => (machine.own ? `${machine.own.name} has none` : whyNoInterface(machine)),
    remedy: "Give each machine a MAC address of its own, in the hypervisor or the node's network configuration.",
  },
];

export function identityFindings({ machines, selected }: Survey): NodeFinding[] {
  return IDENTITIES.flatMap((identity) => {
    const { check, remedy } = identity;
    return [...groupBy(machines, ([, machine]) => identity.of(machine))].flatMap(([value, same]) => {
      const names = namesOf(same.map(([node]) => node));
      const judge = (machine: Machine): Finding => {
        if (value === undefined) return skipped(check, identity.whyUnknown(machine));
        if (same.length > 1) return failed(check, `${names} share ${value}`, remedy);
        return identity.judge?.(value) ?? passed(check, 'no other node has the same');
      };
      return same.filter(([node]) => selected.has(node)).map(([node, machine]) => ({ node, finding: judge(machine) }));
    });
  });
}
