import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { scratchFolder } from '../../support/scratch.ts';
import { sourceFiles, variablesOf } from './project.ts';

/** Neither Debian nor conda-forge has pyinfra, so it takes part only if PYINFRA names its command. */
export function pyinfraFor({ nodes, ssh }, owned) {
  const command = process.env.PYINFRA;
  if (!command) return {};
  const hosts = nodes.map((node) => [
    node.name,
    {
      ssh_hostname: node.address,
      ssh_user: ssh.user,
      ssh_key: ssh.identityFile,
      ssh_known_hosts_file: ssh.knownHosts,
      is_balancer: node.roles.includes('balancer'),
      ...variablesOf(node, owned[node.name]),
    },
  ]);
  const cwd = scratchFolder({
    'deploy.py': readFileSync(new URL('deploy.py', import.meta.url)),
    'hosts.json': JSON.stringify(hosts),
    'inventory.py': "import json\nnodes = [tuple(node) for node in json.load(open('hosts.json'))]\n",
    ...sourceFiles(owned),
  });
  const pyinfra = async () => {
    // With --yes it does not look for changes twice.
    const result = await execa(command, ['--yes', '--sudo', '--parallel', '50', 'inventory.py', 'deploy.py'], {
      cwd,
      stdin: 'ignore',
      extendEnv: false,
      env: { PATH: '/usr/bin:/bin', HOME: cwd, LC_ALL: 'C.UTF-8' },
    });
    return { durationMs: result.durationMs, output: result.stderr, changed: /\] Success$/m.test(result.stderr) };
  };
  return { pyinfra };
}
