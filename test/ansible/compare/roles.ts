// Public roles, each with variables that make it do real work in a container. They stay outside this repository.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { stringify } from 'yaml';
import { CONTROLLER } from '../../lab/harness/topology.ts';
import { RESULTS } from './cache.ts';
import type { Trial } from './trial.ts';

interface Role {
  /** The repository on GitHub, and its commit. */
  from: string;
  /** The role's folder under DIR, if that is not roles/NAME. */
  path?: string;
  vars?: Record<string, unknown>;
  /** These lie beside the playbook. `before.sh` prepares each twin. */
  files?: Record<string, string>;
  /** The roles beside it that it uses. */
  uses?: string[];
  /** What it installs beyond the twins' usual repository. */
  packages?: string[];
  /** It would start a kubelet or load a module. */
  isPlanOnly?: boolean;
}

const DOCKER = `http://${CONTROLLER.address}/docker/linux`;

export const ROLES: Record<string, Role> = {
  haproxy: {
    from: 'geerlingguy/ansible-role-haproxy@8b23ff0ffb56',
    vars: {
      haproxy_backend_httpchk: '',
      haproxy_backend_servers: [16, 17].map((number) => ({ name: `app${number}`, address: `192.0.2.${number}:80` })),
      haproxy_global_vars: ['maxconn 2000'],
    },
  },
  security: {
    from: 'geerlingguy/ansible-role-security@36640d3af0e9',
    vars: {
      security_ssh_allowed_users: ['ops'],
      security_sudoers_passwordless: ['nosudo'],
      security_autoupdate_blacklist: ['haproxy'],
    },
  },
  firewall: {
    from: 'geerlingguy/ansible-role-firewall@00cae1460fab',
    vars: { firewall_allowed_tcp_ports: ['22', '6443'], firewall_forwarded_tcp_ports: [{ src: '8080', dest: '80' }] },
  },
  ntp: {
    from: 'geerlingguy/ansible-role-ntp@026bbe680fcb',
    vars: {
      ntp_timezone: 'Europe/Paris',
      ntp_manage_config: true,
      ntp_servers: [`${CONTROLLER.address} iburst`],
      ntp_package: 'chrony',
      ntp_daemon: 'chrony',
      ntp_config_file: '/etc/chrony/chrony.conf',
    },
    // A twin cannot set the clock. With -x, chrony does not try to, and so its unit can start.
    files: {
      'before.sh': `mkdir /etc/systemd/system/chrony.service.d
        printf '%s\\n' [Unit] ConditionCapability= [Service] ExecStart= 'ExecStart=!/usr/sbin/chronyd -x' \\
          >/etc/systemd/system/chrony.service.d/no-clock.conf`,
    },
  },
  containerd: {
    from: 'geerlingguy/ansible-role-containerd@d02e01bfcf04',
    vars: {
      docker_apt_repository: `${DOCKER}/debian`,
      docker_apt_gpg_key: `${DOCKER}/debian/gpg`,
      containerd_config_cgroup_driver_systemd: true,
    },
  },
  docker: {
    from: 'geerlingguy/ansible-role-docker@68d6a6da5f48',
    vars: { docker_repo_url: DOCKER, docker_users: ['nosudo'], docker_daemon_options: { 'log-driver': 'journald' } },
  },
  kubernetes: { from: 'geerlingguy/ansible-role-kubernetes@d61baa9cd605', isPlanOnly: true },
  keepalived: {
    from: 'evrardjp/ansible-keepalived@c9b1c4a15528',
    vars: {
      keepalived_bind_on_non_local: true,
      keepalived_global_defs: ['enable_script_security', 'script_user root'],
      keepalived_systemd_override_service_restart: true,
      keepalived_scripts: { alive: { check_script: '/etc/keepalived/alive.sh', src_check_script: 'alive.sh' } },
      keepalived_instances: {
        api: {
          interface: 'eth0',
          state: 'BACKUP',
          virtual_router_id: 51,
          priority: 100,
          vips: ['192.0.2.250/24 dev eth0'],
          track_scripts: ['alive'],
        },
      },
    },
    files: {
      'alive.sh': '#!/bin/sh\nexit 0\n',
      // apt adds ipvsadm, which has only a SysV script, and the lab's nodes make no units of those.
      // The role also reads a file that a container's own /sys, a tmpfs, lacks.
      'before.sh': `rm /etc/systemd/system-generators/systemd-sysv-generator
        [ -d /sys/module ] || { mount -o remount,rw /sys && mkdir /sys/module; }
        mount -t tmpfs tmpfs /sys/module
        mkdir -p /sys/module/ipv6/parameters
        echo 0 >/sys/module/ipv6/parameters/disable`,
    },
  },
  'ca-certificates': {
    from: 'Oefenweb/ansible-ca-certificates@4ed6833741e7',
    vars: { ca_certificates_certificate_map: [{ src: 'root.crt', dest: 'corp/root.crt' }] },
    files: { 'root.crt': `${rootCertificates[0]}\n` },
  },
  ssh_hardening: {
    from: 'dev-sec/ansible-collection-hardening@c3822fca2d10',
    path: 'hardening/roles/ssh_hardening',
    vars: { ssh_allow_users: 'ops', ssh_host_rsa_key_size: 2048, ssh_max_auth_retries: 4 },
    // The lab's nodes lack the ECDSA key that Debian makes, and the role expects it.
    files: { 'before.sh': "ssh-keygen -q -t ecdsa -N '' -f /etc/ssh/ssh_host_ecdsa_key" },
  },
  prereq: {
    from: 'k3s-io/k3s-ansible@281554e2522a',
    path: 'k3s/roles/prereq',
    vars: { k3s_server_location: '/srv', registries_config_yaml: 'mirrors: {}\n' },
  },
  bootstrap_os: {
    from: 'kubernetes-sigs/kubespray@46dbdd3994b3',
    path: 'kubespray/roles/bootstrap_os',
    uses: ['kubespray_defaults', 'system_packages'],
  },
  // These were picked after the modules were written.
  nginx: {
    from: 'geerlingguy/ansible-role-nginx@9616ea992897',
    vars: {
      nginx_remove_default_vhost: true,
      nginx_upstreams: [{ name: 'app', strategy: 'ip_hash', servers: ['192.0.2.16', '192.0.2.17 weight=3'] }],
      nginx_vhosts: [
        {
          listen: '80',
          server_name: 'a.test www.a.test',
          extra_parameters: 'location / {\n  proxy_pass http://app;\n}\n',
        },
      ],
    },
  },
  apache: {
    from: 'geerlingguy/ansible-role-apache@d28c26b4c466',
    vars: { apache_listen_port: 8080, apache_remove_default_vhost: true, apache_mods_enabled: ['rewrite', 'headers'] },
    packages: ['apache2', 'apache2-utils'],
  },
  postfix: {
    from: 'Oefenweb/ansible-postfix@fa81fdda2a55',
    vars: {
      postfix_hostname: 'mail.a.test',
      postfix_mailname: 'a.test',
      postfix_aliases: [{ user: 'root', alias: 'ops' }],
      postfix_generic: [{ pattern: 'root', result: 'root@a.test' }],
    },
    packages: ['postfix', 'mailutils', 'libsasl2-2', 'sasl2-bin', 'libsasl2-modules'],
  },
  postgresql: {
    from: 'geerlingguy/ansible-role-postgresql@dbb2f6767748',
    vars: {
      postgresql_global_config_options: [
        { option: 'max_connections', value: 50 },
        { option: 'log_directory', value: 'log' },
      ],
    },
    packages: ['postgresql', 'postgresql-contrib', 'libpq-dev', 'python3-psycopg2'],
  },
  users: {
    from: 'singleplatform-eng/ansible-users@99ecd26cf035',
    vars: {
      groups_to_create: [{ name: 'developers', gid: 10000 }],
      users: [
        {
          username: 'deploy',
          name: 'Deployments',
          uid: 1101,
          groups: ['developers', 'adm'],
          profile: "alias ll='ls -l'\n",
          ssh_key: ['ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA deploy'],
        },
      ],
      users_deleted: [{ username: 'nosudo', remove: true }],
    },
  },
  sshd: {
    from: 'willshersystems/ansible-sshd@c4f2dd2f2d08',
    vars: { sshd_config: { PermitRootLogin: false, Match: [{ Condition: 'User nosudo', X11Forwarding: false }] } },
  },
};

/** One further repository serves all roles that need any, so that it is built once. */
export function packagesOf(names: string[]) {
  const isNeeded = names.length === 0 || names.some((name) => ROLES[name]?.packages);
  return isNeeded ? Object.values(ROLES).flatMap(({ packages = [] }) => packages) : [];
}

/** Writes a playbook for each named role, or for all. */
export function roleTrials(root: string, names: string[], extraVars = {}): (Trial & { isPlanOnly?: boolean })[] {
  return (names.length > 0 ? names : Object.keys(ROLES)).map((name) => {
    if (!ROLES[name]) throw new Error(`There is no role "${name}". Choose from: ${Object.keys(ROLES).join(', ')}.`);
    const { from, path = `roles/${name}`, vars = {}, files = {}, uses = [], isPlanOnly } = ROLES[name];
    const role = join(root, path);
    if (!existsSync(role)) throw new Error(`${role} is missing. Unpack ${from} so that the role lies there.`);
    const contents = {
      ...files,
      'site.yml': stringify([{ hosts: 'all', become: true, vars, roles: [basename(role)] }], { version: '1.1' }),
    };
    // Named by its content, since another checkout may be running another version of it.
    const hash = createHash('sha256').update(JSON.stringify(contents)).digest('hex').slice(0, 8);
    const folder = join(RESULTS, 'playbooks', `${name}-${hash}`);
    mkdirSync(folder, { recursive: true });
    for (const [file, text] of Object.entries(contents))
      if (!existsSync(join(folder, file))) writeFileSync(join(folder, file), text);
    return {
      name,
      playbook: join(folder, 'site.yml'),
      rolesPath: [dirname(role)],
      vars: extraVars,
      before: files['before.sh'],
      sources: [role, ...uses.map((other) => join(dirname(role), other))],
      isPlanOnly,
    };
  });
}
