// What the balancer's programs need of an SELinux policy beyond what the distributions allow them.
import { createHash } from 'node:crypto';
import { command, commandLine, file, packageTag, type Relations, type Resource } from '../../lib/task-api.ts';
import type { ConfiningType, HostSecurity } from './host-security.ts';

export interface PolicyModule {
  program: string;
  /** Only a policy with this type gets the module. */
  confinedBy: ConfiningType;
  /** In CIL, which `semodule` reads without a compiler. */
  rules: string[];
  /** Files whose label the rules set. */
  labels?: string[];
}

// Debian's policy, like the reference policy that it is built from, knows only an HAProxy without an admin socket.
const REFERENCE_POLICY: PolicyModule = {
  program: 'haproxy',
  confinedBy: 'haproxy_runtime_t',
  rules: [
    '; It may use any port.',
    '(allow haproxy_t port_type (tcp_socket (name_bind name_connect)))',
    '; It keeps its sockets in /var/lib/haproxy, and a reload runs the program anew and takes the listeners over.',
    '(filecon "/var/lib/haproxy(/.*)?" any (system_u object_r haproxy_runtime_t ((s0) (s0))))',
    '(allow haproxy_t var_lib_t (dir (search)))',
    '(allow haproxy_t haproxy_exec_t (file (execute_no_trans)))',
    '(allow haproxy_t self (unix_stream_socket (listen accept connectto)))',
    '; It compiles regular expressions to machine code.',
    '(allow haproxy_t self (process (execmem)))',
    "; TLS needs random numbers, and the system's CAs, which are links into /usr/share.",
    '(allow haproxy_t urandom_device_t (chr_file (getattr open read)))',
    '(allow haproxy_t usr_t (file (getattr open read)))',
  ],
  labels: ['/var/lib/haproxy'],
};

export function haproxyPolicy(security: HostSecurity, needs: string[]): Resource[] {
  if (!security.selinux || security.hasFixedPolicy) return [];
  // The RHEL family's policy confines HAProxy to the web ports, and 6443 is none.
  const anyPort = turnOn('haproxy_connect_any', { needs });
  const module = policyModule(security, REFERENCE_POLICY, { needs });
  if (module.length === 0) return [anyPort];
  // `haproxy -c` runs unconfined, and even so may not compile a regular expression. So this is part of the install.
  return [anyPort, turnOn('allow_execmem', { provides: [packageTag('haproxy')] }), ...module];
}

function turnOn(name: string, relations: Relations): Resource {
  return command({
    name: `turn on the SELinux boolean ${name}`,
    // Other policies have no such boolean.
    unless: `! getsebool ${name} | grep -q "off$"`,
    script: `setsebool -P ${name} on`,
    undo: `setsebool -P ${name} off`,
    undoesOnRemoval: true,
    ...relations,
  });
}

/** Permissive nodes get it too, so that they can be switched to enforcing. */
export function policyModule(
  { selinuxTypes, hasFixedPolicy }: HostSecurity,
  { program, confinedBy, rules, labels = [] }: PolicyModule,
  relations: Relations,
): Resource[] {
  if (hasFixedPolicy || !selinuxTypes?.includes(confinedBy)) return [];
  const name = `provision-${program}`;
  const path = `/etc/selinux/${name}.cil`;
  // The kernel tells at once whether it knows a type, and `semodule --list` would not tell which rules are loaded.
  const mark = `provision_${program}_${createHash('sha256').update(rules.join()).digest('hex').slice(0, 8)}_t`;
  const content = [
    '; Managed by provision. This type only shows that these rules are loaded.',
    `(type ${mark})`,
    `(roletype object_r ${mark})`,
    ...rules,
    '',
  ].join('\n');
  const relabel = labels.length > 0 ? ` && ${commandLine('restorecon', '-iR', ...labels)}` : '';
  return [
    file({ path, content, needs: relations.needs }),
    command({
      name: `load the SELinux module ${name}`,
      unless: `printf system_u:object_r:${mark}:s0 >/sys/fs/selinux/context`,
      script: `semodule --install ${path}${relabel}`,
      // The install may be what failed.
      undo: `! semodule --list-modules | grep -qw ${name} || { semodule --remove ${name}${relabel}; }`,
      undoesOnRemoval: true,
      remedy: `SELinux would keep ${program} from working without it. The node needs semodule, of the package policycoreutils, and a policy that it can change.`,
      ...relations,
    }),
  ];
}
