import { command, defineFact, field, probe, type Resource, shellScript, type Static } from '../../lib/task-api.ts';

const FIREWALLS = ['firewalld', 'ufw'] as const;
const schema = field.object({ selinux: field.flag(), firewall: field.optional(field.choice(FIREWALLS)) });

type HostSecurity = Static<typeof schema>;

export const hostSecurity = defineFact({
  name: 'security',
  schema,
  probe: probe(shellScript('tasks/haproxy/shell/host-security.sh'), (output) => ({
    selinux: output.includes('selinux'),
    firewall: FIREWALLS.find((name) => output.includes(name)),
  })),
  assume: () => ({ selinux: false }),
});

/** Opens the host firewall for one thing. A rule that was there before is never closed. */
export function firewallRule(
  { firewall }: HostSecurity,
  what: string,
  rule: (string | number)[],
  needs: string[],
): Resource[] {
  if (!firewall) return [];
  const script = (verb: string): string => shellScript('tasks/haproxy/shell/firewall.sh', verb, firewall, ...rule);
  return [
    command({
      name: `allow ${what} in ${firewall}`,
      unless: script('has'),
      script: script('open'),
      undo: script('close'),
      undoesOnRemoval: true,
      needs,
    }),
  ];
}

/** The policy confines HAProxy to the web ports, and 6443 is none. */
export function selinuxPorts({ selinux }: HostSecurity, needs: string[]): Resource[] {
  if (!selinux) return [];
  return [
    command({
      name: 'turn on the SELinux boolean haproxy_connect_any',
      // A policy without the boolean does not confine HAProxy.
      unless: '! getsebool haproxy_connect_any | grep -q "off$"',
      script: 'setsebool -P haproxy_connect_any on',
      undo: 'setsebool -P haproxy_connect_any off',
      undoesOnRemoval: true,
      needs,
    }),
  ];
}
