import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ansibleCore } from '../../ansible/ansible-core.ts';
import { download } from '../../ansible/compare/images.ts';
import { defineExtra } from '../../lab/harness/extras.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { sourceFiles, variablesOf } from './project.ts';

// Debian 14 is the first whose Mitogen works with ansible-core 2.20.
export const mitogen = defineExtra('mitogen', [Buffer.from('forky')], async (out) => {
  await download(out, ['ansible-mitogen'], 'forky');
  await execa`find ${out}/debs -name *mitogen*.deb -exec dpkg-deb --extract {} ${out} ;`;
});

/** Writes an Ansible project that leaves these files, and gives the two ways to run it. */
export function ansibleFor({ nodes, ssh }, owned) {
  const hosts = Object.fromEntries(
    nodes.map((node) => [node.name, { ansible_host: node.address, ...variablesOf(node, owned[node.name]) }]),
  );
  const balancers = nodes.filter(({ roles }) => roles.includes('balancer')).map(({ name }) => [name, {}]);
  const cwd = scratchFolder({
    'site.yaml': readFileSync(new URL('site.yaml', import.meta.url)),
    'hosts.json': JSON.stringify({ all: { hosts, children: { balancers: { hosts: Object.fromEntries(balancers) } } } }),
    ...sourceFiles(owned),
  });
  // The first line of ansible-playbook names the folder in which it was built.
  const [python, playbook] = ['python', 'ansible-playbook'].map((name) => join(ansibleCore.folder, 'conda/bin', name));
  const run = async (settings) => {
    // No connection may outlive a run: the other contenders log in each time too.
    const sockets = scratchFolder();
    const result = await execa(python, [playbook, '--inventory', 'hosts.json', 'site.yaml'], {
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
        ANSIBLE_REMOTE_USER: ssh.user,
        ANSIBLE_PRIVATE_KEY_FILE: ssh.identityFile,
        ANSIBLE_SSH_COMMON_ARGS: `-o UserKnownHostsFile=${ssh.knownHosts}`,
        ANSIBLE_SSH_CONTROL_PATH_DIR: sockets,
        ...settings,
      },
    });
    await execa({ reject: false })`find ${sockets} -type s -exec ssh -S {} -O exit any ;`;
    return { durationMs: result.durationMs, output: result.stdout, changed: /changed=[1-9]/.test(result.stdout) };
  };
  const modules = join(mitogen.folder, 'usr/lib/python3/dist-packages');
  return {
    Mitogen: () =>
      run({
        PYTHONPATH: modules,
        ANSIBLE_STRATEGY: 'mitogen_linear',
        ANSIBLE_STRATEGY_PLUGINS: join(modules, 'ansible_mitogen/plugins/strategy'),
      }),
    Ansible: () => run({}),
  };
}
