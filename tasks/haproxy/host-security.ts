import { command, defineFact, field, probe, type Resource, type Static, shellScript } from '../../lib/task-api.ts';

const { choice, flag, list, object, optional, text } = field;

const FIREWALLS = ['firewalld', 'ufw'] as const;
/** The types by which a policy shows that it confines a program in a way that needs a module. */
const CONFINING_TYPES = ['keepalived_unconfined_script_exec_t', 'haproxy_runtime_t'] as const;
export type ConfiningType = (typeof CONFINING_TYPES)[number];

const schema = object({
  selinux: flag(),
  selinuxTypes: optional(list(text())),
  /** SELinux is permissive, and nothing can be added to its policy, as on Flatcar. */
  hasFixedPolicy: optional(flag()),
  /** Looked at only under SELinux. */
  hasReadOnlyUsr: optional(flag()),
  firewall: optional(choice(FIREWALLS)),
});

export type HostSecurity = Static<typeof schema>;

export const hostSecurity = defineFact({
  name: 'security',
  schema,
  probe: probe(shellScript('tasks/haproxy/shell/host-security.sh', ...CONFINING_TYPES), (output) => {
    const lines = output.split('\n');
    const selinux = lines.includes('selinux');
    return {
      selinux,
      ...(selinux && {
        selinuxTypes: CONFINING_TYPES.filter((type) => lines.includes(`type ${type}`)),
        hasFixedPolicy: lines.includes('fixed-policy'),
        hasReadOnlyUsr: lines.includes('read-only-usr'),
      }),
      firewall: FIREWALLS.find((name) => lines.includes(name)),
    };
  }),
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
      undo: script('undo'),
      removal: script('close'),
      undoesOnRemoval: true,
      needs,
    }),
  ];
}
