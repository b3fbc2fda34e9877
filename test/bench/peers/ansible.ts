import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { machinePaths } from '../../lab/harness/paths.ts';
import { scratchFolder } from '../../support/scratch.ts';

const OWN_TASKS = ['/etc/haproxy/haproxy.cfg', '/etc/keepalived/keepalived.conf'];

/** By node: the files that provision owns there, each with its task. */
export function ownedFiles(lab, { nodes }) {
  return Object.fromEntries(
    nodes.map(({ name }) => {
      const read = (path) => readFileSync(machinePaths(name).upper + path);
      const snapshot = lab.snapshot(name);
      const files = JSON.parse(String(read('/var/lib/provision/state.json')))
        .resources.filter(({ kind }) => kind === 'file' || kind === 'block')
        .map(({ name: path, owner }) => ({ path, owner, content: read(path), state: snapshot[path] }));
      return [name, files];
    }),
  );
}

/** Writes an Ansible project that leaves these files, and gives the two ways to run it. */
export function ansibleFor(lab, inventory, owned) {
  const hosts = Object.fromEntries(
    inventory.nodes.map((node) => [node.name, variablesOf(lab, node, owned[node.name])]),
  );
  const balancers = inventory.nodes.filter(({ roles }) => roles.includes('balancer')).map(({ name }) => [name, {}]);
  const cwd = scratchFolder({
    'site.yaml': readFileSync(new URL('site.yaml', import.meta.url)),
    'hosts.yaml': { all: { hosts, children: { balancers: { hosts: Object.fromEntries(balancers) } } } },
    ...Object.fromEntries(
      Object.entries(owned).flatMap(([name, files]) =>
        files.map(({ path, content }) => [`files/${name}${path}`, content]),
      ),
    ),
  });
  const run = async (settings) => {
    // No connection may outlive a run: the other contenders log in each time too.
    const sockets = scratchFolder();
    const result = await execa('ansible-playbook', ['--inventory', 'hosts.yaml', 'site.yaml'], {
      cwd,
      stdin: 'ignore',
      extendEnv: false,
      env: {
        PATH: '/usr/bin:/bin',
        HOME: cwd,
        LC_ALL: 'C.UTF-8',
        ANSIBLE_FORKS: '50',
        ANSIBLE_TIMEOUT: '90',
        ANSIBLE_PIPELINING: 'true',
        ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
        ANSIBLE_REMOTE_USER: inventory.ssh.user,
        ANSIBLE_PRIVATE_KEY_FILE: inventory.ssh.identityFile,
        ANSIBLE_SSH_COMMON_ARGS: `-o UserKnownHostsFile=${inventory.ssh.knownHosts}`,
        ANSIBLE_SSH_CONTROL_PATH_DIR: sockets,
        ...settings,
      },
    });
    await execa({ reject: false })`find ${sockets} -type s -exec ssh -S {} -O exit any ;`;
    return { durationMs: result.durationMs, changed: /changed=[1-9]/.test(result.stdout) };
  };
  return {
    Mitogen: () =>
      run({
        ANSIBLE_STRATEGY: 'mitogen_linear',
        ANSIBLE_STRATEGY_PLUGINS: '/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy',
      }),
    Ansible: () => run({}),
  };
}

function variablesOf(lab, { name, address }, owned) {
  const files = { services: [], users: [], certificates: [], balancers: [] };
  for (const { path, owner, state } of owned.filter((file) => !OWN_TASKS.includes(file.path))) {
    const ofProxy = /^\/etc\/(systemd|provision)\//.test(path) ? 'services' : 'users';
    const group = { proxy: ofProxy, 'ca-cert': 'certificates' }[owner] ?? 'balancers';
    files[group].push({ path, mode: `u=${accessOf(state, 1)},g=${accessOf(state, 2)},o=${accessOf(state, 3)}` });
  }
  return { ansible_host: address, files, runs_containerd: lab.node(name).roles.some((role) => role !== 'balancer') };
}

// Symbolic, since Ansible's YAML would read "0644" as a number.
function accessOf(state, place) {
  const digit = Number(state.split(' ')[1][place]);
  return ['r', 'w', 'x'].filter((_, index) => digit & (4 >> index)).join('');
}
